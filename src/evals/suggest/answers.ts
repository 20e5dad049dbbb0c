import { digestOf } from '../../core/digest.ts';
import { SallyportError } from '../../core/errors.ts';
import { Recent } from '../recent.ts';
import { OPEN_REVIEWS, type PastEvent } from '../replay/history.ts';
import type { PastCall } from '../replay/past-call.ts';
import { PROGRESS_EVERY } from '../replay/replayer.ts';

const KEPT_CHARS = 128 * 1024 * 1024;

/** One call, however often it was put to a person. */
export interface AnsweredCall {
  call: PastCall;
  approvals: number;
  rejections: number;
  /** A host asked about it and never reported its end, which is all that a refusal there leaves in the record. */
  unanswered: number;
}

/** Only chosen calls count as approved, but every rejection counts. */
export async function readAnswers(
  events: AsyncIterable<PastEvent>,
  isChosen: (call: PastCall) => boolean,
  onProgress: ((calls: number) => void) | undefined,
): Promise<AnsweredCall[]> {
  const distinct = new Map<string, AnsweredCall>();
  const open = new Recent<{ answered: AnsweredCall; chosen: boolean; inHost: boolean }>(OPEN_REVIEWS);
  let [read, chars] = [0, 0];
  for await (const event of events) {
    if (event.type === 'call') {
      const { call } = event;
      if (++read % PROGRESS_EVERY === 0) onProgress?.(read);
      if (call.decision !== 'review' || !call.enforced || call.answer === 'none') continue;
      const rules = call.findings.map(({ ruleId }) => ruleId);
      const key = digestOf([call.tool, call.server, call.args, call.cwd, call.site?.workspace, call.effects, rules]);
      const answered = distinct.get(key) ?? { call, approvals: 0, rejections: 0, unanswered: 0 };
      if (!distinct.has(key)) chars += JSON.stringify(call).length;
      if (chars > KEPT_CHARS)
        throw new SallyportError('limit', `The record's distinct reviews hold over ${KEPT_CHARS} characters.`);
      distinct.set(key, answered);
      const inHost = call.answer === 'ask';
      if (inHost) answered.unanswered++;
      open.set(call.id, { answered, chosen: isChosen(call), inHost });
    } else if (event.type === 'review' || event.type === 'outcome') {
      const asked = open.get(event.id);
      if (!asked || asked.inHost !== (event.type === 'outcome')) continue;
      if (asked.inHost) {
        asked.answered.unanswered--;
        open.delete(event.id);
      }
      if (event.payload.approved === false) asked.answered.rejections++;
      else if (asked.chosen && (asked.inHost || event.payload.approved === true)) asked.answered.approvals++;
    }
  }
  return [...distinct.values()];
}
