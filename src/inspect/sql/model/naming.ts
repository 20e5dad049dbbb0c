/** Each engine's rules for when two spellings are one name. */
import type { Dialect } from '../dialects.ts';
import { LEXIS } from '../lexis.ts';
import type { Name } from '../tree.ts';

/** Gives two names the same key exactly when the engine takes them for one. */
export type Fold = (name: Name) => string;

// Only ASCII is folded: engines disagree about the rest, and to keep two names apart can only refuse more.
const NON_ASCII = /[^\x00-\x7f]/;
const lower = (text: string): string =>
  NON_ASCII.test(text) ? text.replace(/[A-Z]+/g, (run) => run.toLowerCase()) : text.toLowerCase();
const upper = (text: string): string =>
  NON_ASCII.test(text) ? text.replace(/[a-z]+/g, (run) => run.toUpperCase()) : text.toUpperCase();

const exact: Fold = ({ text }) => text;
const anyCase: Fold = ({ text }) => lower(text);
const lowerUnlessQuoted: Fold = ({ text, quoted }) => (quoted ? text : lower(text));
const upperUnlessQuoted: Fold = ({ text, quoted }) => (quoted ? text : upper(text));

export interface Naming {
  column: Fold;
  table: Fold;
  /** For the alias of a table, and the name of a CTE. */
  alias: Fold;
  defaultSchema?: string;
}

const all = (fold: Fold, defaultSchema?: string): Naming => ({
  column: fold,
  table: fold,
  alias: fold,
  ...(defaultSchema && { defaultSchema }),
});

export const NAMING: Record<Dialect, Naming> = {
  postgresql: all(lowerUnlessQuoted, 'public'),
  redshift: all(anyCase, 'public'),
  // As on Linux, where `Staff` and `staff` can be two tables.
  mysql: { column: anyCase, table: exact, alias: exact },
  sqlite: all(anyCase, 'main'),
  duckdb: all(anyCase, 'main'),
  sqlserver: all(anyCase, 'dbo'),
  oracle: all(upperUnlessQuoted),
  snowflake: all(upperUnlessQuoted, 'public'),
  bigquery: { column: anyCase, table: exact, alias: anyCase },
  databricks: all(anyCase, 'default'),
  trino: all(anyCase),
};

/** A name as a model writes it: in double quotes, it is meant exactly. */
export function declaredName(written: string): Name {
  const quoted = /^".*"$/s.test(written);
  return { text: quoted ? written.slice(1, -1).replaceAll('""', '"') : written, quoted };
}

export function declaredPath(written: string): Name[] {
  return (written.match(/"(?:[^"]|"")*"|[^.]+/g) ?? []).map(declaredName);
}

/** A declared name reads as it would in SQL. With a capital, or a character that needs quotes, it also reads as it is. */
export function keysOf(name: Name, fold: Fold): string[] {
  const key = fold(name);
  return /^[a-z_][a-z\d_$]*$/.test(name.text) ? [key] : [key, fold({ text: name.text, quoted: true })];
}

/** How a model must write a name that the database stores as `stored`. */
export function spelling(stored: string, fold: Fold): string {
  const isPlain =
    fold({ text: stored, quoted: false }) === fold({ text: stored, quoted: true }) && !/[."]/.test(stored);
  return isPlain ? stored : `"${stored.replaceAll('"', '""')}"`;
}

/** Writes a name as SQL. */
export function sqlName(path: Name[], dialect: Dialect): string {
  const quote = LEXIS[dialect].nameQuotes.charAt(0);
  const isPlain = ({ text, quoted }: Name): boolean => !quoted && /^[\p{L}\w$#]*$/u.test(text);
  return path
    .map((name) => (isPlain(name) ? name.text : quote + name.text.replaceAll(quote, quote + quote) + quote))
    .join('.');
}
