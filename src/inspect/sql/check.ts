import { checkCalls, checkCallTokens } from './calls.ts';
import type { Dialect } from './dialects.ts';
import type { Catalog } from './model/catalog.ts';
import { resolveNames } from './model/resolve.ts';
import type { Assumption } from './model/scope.ts';
import { parseStatement } from './parse/index.ts';
import { Refused, refuse, type SqlRefusal } from './refusal.ts';
import { screen } from './screen.ts';
import type { Statement } from './tree.ts';

export interface SqlRules {
  dialect: Dialect;
  /** What the caller may see. Without it, there is no model pass. */
  catalog?: Catalog | undefined;
  /** Whether the database will be asked about the assumptions before the statement runs. */
  confirmed?: boolean | undefined;
  allowExplain?: boolean | undefined;
  allowFunctions?: readonly string[] | undefined;
}

export interface Checked {
  governed: boolean;
  refusal?: SqlRefusal;
  /** What only the database itself can confirm. */
  assumptions: Assumption[];
}

/** The gate, and then the model pass. Use it inside `whenLoaded`. */
export function checkStatement(sql: unknown, rules: SqlRules): Checked {
  const { dialect, catalog } = rules;
  const governed = catalog !== undefined;
  try {
    if (typeof sql !== 'string') refuse('syntax', 'The statement is missing, or is not text.');
    const { query, explained } = read(sql.replace(/^\ufeff/, ''), dialect);
    if (explained && !rules.allowExplain) refuse('read-only', 'EXPLAIN is not allowed here.', 'Send the SELECT alone.');
    checkCalls(query, dialect, rules.allowFunctions ?? []);
    if (catalog && catalog.dialect !== dialect)
      refuse('engine', `The model is for ${catalog.dialect}, and the connection is to ${dialect}.`);
    return { governed, assumptions: catalog ? resolveNames(query, catalog, rules.confirmed ?? false) : [] };
  } catch (error) {
    const refused = error instanceof RangeError ? new Refused('limit', 'The statement is too deep to check.') : error;
    if (!(refused instanceof Refused)) throw error;
    return { governed, refusal: refused.refusal, assumptions: [] };
  }
}

function read(sql: string, dialect: Dialect): Statement {
  const tokens = screen(sql, dialect);
  try {
    return parseStatement(sql, tokens, dialect);
  } catch (error) {
    // A TypeError means that a node lacked the shape that we know.
    const refused =
      error instanceof TypeError ? new Refused('unsupported', 'The statement has an unknown form.') : error;
    if (refused instanceof Refused && refused.refusal.reason === 'undetermined') checkCallTokens(sql, tokens, dialect);
    throw refused;
  }
}
