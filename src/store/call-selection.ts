import { SallyportError } from '../core/errors.ts';
import { matchesWildcard } from '../inspect/glob.ts';
import type { CallFilter } from './audit-queries.ts';
import { all, type Steps } from './steps.ts';

const END_OF_TIME = 8.64e15;

/** What many calls have in common: a decision, a tool, a door, a user and a set of rules. */
export interface Kind {
  id: number;
  tool: string;
  /** A JSON list. */
  rules: string;
  calls: number;
}

/** A filter in the terms of the index. A list that is absent lets everything through. */
export interface Selection {
  kinds: Kind[] | undefined;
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
  const kinds =
    decision || tool || rule || door || (user && !session) ? yield* kindsMatching(filter, false) : undefined;
  return { kinds, sessions: sessions?.map(({ id }) => id), since, until };
}

export function* kindsMatching({ decision, tool, rule, door, user }: CallFilter, needsRules: boolean): Steps<Kind[]> {
  const { sql, values } = new Conditions(rule || needsRules ? "rules != '[]'" : 'TRUE')
    .and('decision = ?', decision?.toLowerCase())
    .and('door = ?', door)
    .and('"user" = ?', user);
  return (yield* all<Kind>(`SELECT id, tool, rules, calls FROM call_kinds WHERE ${sql}`, ...values)).filter(
    (kind) =>
      (!tool || matchesWildcard(tool.toLowerCase(), kind.tool.toLowerCase())) &&
      (!rule || JSON.parse(kind.rules).some((id: string) => matchesWildcard(rule, id))),
  );
}

function timeOf(name: string, text: string | undefined): number | undefined {
  if (!text) return undefined;
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(time)) throw new SallyportError('usage', `${name} is a time such as 2026-01-31T09:00:00Z.`);
  return Math.max(0, time);
}
