import { isRecord } from '../core/text.ts';
import type { AuditRow } from './chain.ts';

/** A decision with the rows that followed it. Its fields are those of the decision's payload. */
export interface RecordedCall extends Record<string, unknown> {
  id: string;
  time: string;
  request?: { approval: string };
  review?: { approval: string; approved: boolean; by: string; reason?: string; grants?: string[] };
  claim?: { approval: string };
  /** Absent if the call did not run, or its end was never reported. After a claim, that is `unknown`. */
  outcome?: { status: string; error?: string };
  erased?: true;
}

/** Joins rows, newest first, into calls. */
export async function* recordedCalls(rowsNewestFirst: AsyncIterable<AuditRow>): AsyncGenerator<RecordedCall> {
  const later = new Map<string, object>();
  for await (const { type, call, time, payload } of rowsNewestFirst) {
    const data = readPayload(payload);
    if (type === 'decision') {
      yield { id: call, time, ...(data ?? { erased: true }), ...later.get(call) };
      later.delete(call);
    } else if (call !== '' && data) {
      later.set(call, {
        [type]: data,
        ...(type === 'claim' && { outcome: { status: 'unknown' } }),
        ...later.get(call),
      });
    }
  }
}

/** A damaged payload must not hide the other rows; verifying reports it. */
function readPayload(payload: string | null): object | undefined {
  try {
    const data = JSON.parse(payload ?? '');
    const { findings = [], tool = '', decision = '' } = data;
    const isSound = findings.every(isRecord) && typeof tool === 'string' && typeof decision === 'string';
    return isSound ? data : undefined;
  } catch {
    return undefined;
  }
}
