import { isRecord } from '../core/text.ts';
import type { GateOptions, ReviewRequest } from './api.ts';

const DEFAULT_TIMEOUT_MS = 600_000;
/** A timer fires at once if it is asked to wait longer. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface ReviewResult {
  approved: boolean;
  reason?: string;
}

/** Asks the reviewer. Silence, failure and anything but a clear yes are all a no. */
export async function askReviewer(
  { onReview, reviewTimeoutMs = DEFAULT_TIMEOUT_MS }: GateOptions,
  request: Omit<ReviewRequest, 'signal'>,
  cancel: AbortSignal | undefined,
): Promise<ReviewResult> {
  if (!onReview) return { approved: false, reason: 'There is nobody to review it.' };
  const controller = new AbortController();
  const deadline = performance.now() + reviewTimeoutMs;
  const late: ReviewResult = { approved: false, reason: 'The review timed out.' };
  const cancelled: ReviewResult = { approved: false, reason: 'The call was cancelled.' };
  if (cancel?.aborted) return cancelled;
  let timer: NodeJS.Timeout | undefined;
  const interrupted = new Promise<ReviewResult>((resolve) => {
    timer = setTimeout(resolve, Math.min(reviewTimeoutMs, LONGEST_TIMER_MS), late);
    cancel?.addEventListener('abort', () => resolve(cancelled), { signal: controller.signal });
  });
  try {
    const answer = await Promise.race([interrupted, onReview({ ...request, signal: controller.signal })]);
    const reason = isRecord(answer) && typeof answer.reason === 'string' ? answer.reason : undefined;
    if (answer !== true && !(isRecord(answer) && answer.approved === true))
      return { approved: false, reason: reason ?? 'The reviewer said no.' };
    // A callback that blocks keeps the timer from firing.
    return performance.now() > deadline ? late : { approved: true, ...(reason && { reason }) };
  } catch {
    return { approved: false, reason: 'The review failed.' };
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}
