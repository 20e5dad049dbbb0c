import { SallyportError } from '../core/errors.ts';
import { matchesWildcard } from '../inspect/glob.ts';
import type { CallFilter, DecisionCounts } from './audit-queries.ts';
import { COUNT_DECISIONS } from './index-counts.ts';
import { all, type Steps } from './steps.ts';

const END_OF_TIME = 8.64e15;

/** Calls of one kind share a decision, a tool, a door, a user and a set of rules. These kinds match a filter alike. */
export interface KindGroup extends DecisionCounts {
  /** Joined by commas. */
  ids: string;
  tool: string;
  /** A JSON list. */
  rules: string;
}

/** A filter in the terms of the index. A list that is absent lets everything through. */
export interface Selection {
  kinds: number[] | undefined;
  /** How many calls those kinds have in all. */
  calls: number;
  sessions: number[] | undefined;
  since: number;
  until: number;
}

/** SQL conditions, with their values. */
export class Conditions {
  sql: string;
  readonly values: unknown[] = [];

  constructor(first = 'TRUE') {
    this.sql = first;
  }

  /** Adds nothing for a value that is not given. */
  and(sql: string, ...values: unknown[]): this {
    if (values.some((value) => value === undefined || value === '')) return this;
    this.sql += ` AND ${sql}`;
    this.values.push(...values);
    return this;
  }

  /** An index gives its rows in order only for a single value. */
  among(column: string, ids: number[] | undefined): this {
    return ids?.length === 1 ? this.and(`${column} = ?`, ids[0]) : this.and(`${column} IN (?)`, ids);
  }
}

export function* select(filter: CallFilter): Steps<Selection> {
  const { decision, tool, rule, door, user, session } = filter;
  const [since, until] = [timeOf('since', filter.since) ?? 0, timeOf('until', filter.until) ?? END_OF_TIME];
  const named = new Conditions().and('name = ?', session).and('"user" = ?', user);
  const sessions = session
    ? yield* all<{ id: number }>(`SELECT id FROM call_sessions WHERE ${named.sql}`, ...named.values)
    : undefined;
  const groups =
    decision || tool || rule || door || (user && !session) ? yield* kindsMatching(filter, false) : undefined;
  const calls =
    groups?.reduce((sum, { allow, review, deny }) => sum + allow + review + deny, 0) ?? Number.POSITIVE_INFINITY;
  return { kinds: groups && idsOf(groups), calls, sessions: sessions?.map(({ id }) => id), since, until };
}

export const idsOf = (groups: KindGroup[]): number[] => groups.flatMap(({ ids }) => ids.split(',').map(Number));

/** `byRules` leaves out the kinds that have no rule, and groups the rest by theirs. */
export function* kindsMatching({ decision, tool, rule, door, user }: CallFilter, byRules: boolean): Steps<KindGroup[]> {
  const { sql, values } = new Conditions(rule || byRules ? "rules != '[]'" : 'TRUE')
    .and('decision = ?', decision?.toLowerCase())
    .and('door = ?', door)
    .and('"user" = ?', user);
  const groups = yield* all<KindGroup>(
    `SELECT ${tool ? 'tool' : "''"} AS tool, ${rule || byRules ? 'rules' : "''"} AS rules, ${COUNT_DECISIONS('calls')},
       string_agg(CAST(id AS TEXT), ',') AS ids FROM call_kinds WHERE ${sql} GROUP BY 1, 2`,
    ...values,
  );
  return groups.filter(
    (group) =>
      (!tool || matchesWildcard(tool.toLowerCase(), group.tool.toLowerCase())) &&
      (!rule || JSON.parse(group.rules).some((id: string) => matchesWildcard(rule, id))),
  );
}

function timeOf(name: string, text: string | undefined): number | undefined {
  if (!text) return undefined;
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(time)) throw new SallyportError('usage', `${name} is a time such as 2026-01-31T09:00:00Z.`);
  return Math.max(0, time);
}
