import { DAY } from './call-writes.ts';
import { INDEX_LOCK, unindexErased, unindexThrough } from './index-counts.ts';
import { sweepApprovals } from './sql-approvals.ts';
import { all, get, lock, record, run, type Steps } from './steps.ts';
import type { Retention, StreamHead } from './store.ts';

/** One trim removes at most so many rows, so that no one call pays much for it. */
const TRIM_ROWS = 5000;

const cutoff = ({ retentionDays }: Retention, now: number): number =>
  Math.max(0, Math.floor(now - retentionDays * DAY));

/** Drops the oldest rows of every stream, and records the last one's hash so that the rest still has a known start. */
export function* trim(retention: Retention, now: number): Steps<void> {
  yield* lock(INDEX_LOCK);
  const ends = 'SELECT (SELECT min(id) FROM audit) AS oldest, (SELECT max(id) FROM audit) AS newest';
  const { oldest = 0, newest = 0 } = (yield* get<{ oldest: number; newest: number }>(ends)) ?? {};
  const bound = Math.min(newest, oldest + TRIM_ROWS);
  const firstKept = yield* get<{ id: number }>(
    'SELECT id FROM audit WHERE id > ? AND id < ? AND time >= ? ORDER BY id LIMIT 1',
    Math.max(0, newest - retention.maxRows),
    bound,
    new Date(cutoff(retention, now)).toISOString(),
  );
  const through = (firstKept?.id ?? bound) - 1;
  if (through < oldest) return;
  // Grouping by the bare column would read the whole of its index.
  const lasts = yield* all<StreamHead>(
    "SELECT stream, seq, hash FROM audit WHERE id IN (SELECT max(id) FROM audit WHERE id <= ? GROUP BY stream || '') ORDER BY stream",
    through,
  );
  yield* unindexThrough(through);
  for (const { stream, seq, hash } of lasts) {
    yield* run('DELETE FROM audit WHERE stream = ? AND seq <= ?', stream, seq);
    yield* record({ type: 'retention', call: '', payload: { seq, hash } }, stream);
  }
}

/** Drops the state of calls, sessions and approvals that are long over. */
export function* sweep(retention: Retention, now: number): Steps<void> {
  yield* lock(INDEX_LOCK);
  yield* run('DELETE FROM open_calls WHERE opened < ?', now - DAY);
  yield* run('DELETE FROM sessions WHERE started < ?', cutoff(retention, now));
  yield* run('DELETE FROM idle_sessions WHERE used < ?', now - DAY);
  yield* sweepApprovals(now);
}

/** Returns how many rows lost their payload. Each stream that held one records it. */
export function* eraseCall(call: string): Steps<number> {
  yield* lock(INDEX_LOCK);
  const rows = yield* all<{ id: number; stream: string }>(
    "SELECT id, stream FROM audit WHERE call = ? AND call != '' AND payload IS NOT NULL",
    call,
  );
  if (rows.length === 0) return 0;
  const ids = rows.map(({ id }) => id);
  yield* run('UPDATE audit SET payload = NULL, salt = NULL WHERE id IN (?)', ids);
  yield* unindexErased(ids);
  yield* run('DELETE FROM open_calls WHERE ticket = ?', call);
  yield* run('DELETE FROM approvals WHERE raised_by = ? OR taken_by = ?', call, call);
  for (const stream of new Set(rows.map((row) => row.stream)))
    yield* record({ type: 'erasure', call: '', payload: { call } }, stream);
  return rows.length;
}
