import { matchesWildcard } from '../inspect/glob.ts';
import type { AuditEvent, AuditQueries, CallFilter, CallPage, PageRequest, SessionSummary } from './audit-queries.ts';
import { type RecordedCall, recordedCalls } from './calls.ts';
import type { Store } from './store.ts';

const rulesOf = (call: RecordedCall): string[] => [
  ...new Set(((call.findings ?? []) as { ruleId: string }[]).map(({ ruleId }) => ruleId)),
];
const none = () => ({ allow: 0, review: 0, deny: 0 });

/** Answers each query by reading the whole record. */
export function scannedAudit(store: Store): AuditQueries {
  const matching = ({ tool, rule, since, until, ...exact }: CallFilter = {}): Promise<RecordedCall[]> =>
    store.snapshot(async (rows) => {
      const calls = [];
      for await (const call of recordedCalls(rows({ newestFirst: true }))) calls.push(call);
      return calls.filter(
        (call) =>
          Object.entries(exact).every(([name, value]) => !value || call[name] === value) &&
          (!tool || matchesWildcard(tool.toLowerCase(), String(call.tool).toLowerCase())) &&
          (!rule || rulesOf(call).some((id) => matchesWildcard(rule, id))) &&
          (!since || call.time >= since) &&
          (!until || call.time < until),
      );
    });
  const events = (): Promise<AuditEvent[]> =>
    store.snapshot(async (rows) => {
      const all = [];
      for await (const { stream, seq, time, type, call, payload } of rows())
        all.push({ stream, seq, time, type, call, payload: JSON.parse(payload ?? 'null') });
      return all;
    });
  const paged = (calls: RecordedCall[], { cursor = '0', limit = 50 }: PageRequest = {}): CallPage => {
    const end = Number(cursor) + limit;
    return { calls: calls.slice(Number(cursor), end), ...(end < calls.length && { next: String(end) }) };
  };
  const count = (calls: RecordedCall[]) => {
    const counts = none();
    for (const { decision } of calls) if (decision) counts[decision as 'allow']++;
    return counts;
  };
  return {
    calls: async (filter, page) => paged(await matching(filter), page),
    timeline: async (filter, page) => paged((await matching(filter)).reverse(), page),
    async call(id) {
      const call = (await matching()).find((one) => one.id === id);
      return call && { call, events: (await events()).filter((event) => event.call === id) };
    },
    async summary(filter, bucketMs = 3_600_000) {
      const calls = await matching(filter);
      const bucketOf = ({ time }: RecordedCall): string =>
        new Date(Date.parse(time) - (Date.parse(time) % bucketMs)).toISOString();
      const buckets = [...new Set(calls.map(bucketOf))]
        .sort()
        .map((time) => ({ time, ...count(calls.filter((call) => bucketOf(call) === time)) }));
      const rules = [...new Set(calls.flatMap(rulesOf))].map((ruleId) => {
        const found = calls.filter((call) => rulesOf(call).includes(ruleId));
        return { ruleId, calls: found.length, ...count(found) };
      });
      return { totals: count(calls), bucketMs, buckets, rules: rules.sort((a, b) => b.calls - a.calls).slice(0, 20) };
    },
    async sessions({ user, limit = 50 } = {}) {
      const sessions = new Map<string, SessionSummary>();
      for (const call of await matching({ user })) {
        if (!call.session) continue;
        const key = JSON.stringify([call.user, call.session]);
        const found = sessions.get(key) ?? {
          session: String(call.session),
          user: String(call.user),
          door: String(call.door),
          first: '',
          last: call.time,
          calls: 0,
          ...none(),
        };
        found[call.decision as 'allow']++;
        sessions.set(key, { ...found, first: call.time, calls: found.calls + 1 });
      }
      return [...sessions.values()].slice(0, limit);
    },
    async feed({ cursor, limit = 50 } = {}) {
      const all = await events();
      if (cursor === undefined) return { events: [], cursor: String(all.at(-1)?.seq ?? 0) };
      const found = all.filter(({ seq }) => seq > Number(cursor)).slice(0, limit);
      return { events: found, cursor: String(found.at(-1)?.seq ?? cursor) };
    },
    async catchUp() {},
  };
}
