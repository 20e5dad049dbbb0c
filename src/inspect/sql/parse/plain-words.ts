/** Words that the parser reserves for other engines' syntax. As a column or an alias, each is given to it in quotes. */
import type { Dialect } from '../dialects.ts';
import type { Cursor } from './cursor.ts';

type IsKeyword = (at: Cursor, dialect: Dialect) => boolean;

const before =
  (next: RegExp): IsKeyword =>
  (at) =>
    next.test(at.key(1));
const startsValue = (at: Cursor): boolean =>
  /^(string|number)$/.test(at.token(1)?.type ?? '') || /^[(?$@]$/.test(at.key(1));

const isInterval: IsKeyword = (at, dialect) => {
  if (dialect === 'sqlite' || dialect === 'sqlserver') return false;
  if (dialect === 'mysql' || dialect === 'bigquery' || /^(as|:)$/.test(at.key(-1))) return true;
  const signed = /^[+-]$/.test(at.key(1)) ? at.token(2)?.type : undefined;
  const isSigned =
    dialect === 'databricks' ? signed === 'string' || signed === 'number' : dialect === 'trino' && signed === 'string';
  return isSigned || startsValue(at);
};

const WORDS = new Map<string, IsKeyword>(
  Object.entries<IsKeyword>({
    'settings prewhere global open': () => false,
    'cluster distribute sort connect': before(/^by$/),
    start: before(/^with$/),
    trim: before(/^\($/),
    view: (at) => at.key(-1) === 'lateral',
    format: (at) =>
      startsValue(at) || /^(json|tree|text|traditional)$/.test(at.key(1)) || /^(explain|analyze)$/.test(at.key(-1)),
    sample: (at) => startsValue(at) || /^(bernoulli|row|system|block)$/.test(at.key(1)),
    top: (at, dialect) => dialect === 'sqlserver' || (/^(redshift|snowflake)$/.test(dialect) && startsValue(at)),
    interval: isInterval,
  }).flatMap(([words, isKeyword]) => words.split(' ').map((word) => [word, isKeyword] as const)),
);

export function isPlainName(key: string, at: Cursor, dialect: Dialect): boolean {
  const isKeyword = WORDS.get(key);
  // A name with a dash, as BigQuery's projects have, is read as a whole.
  return (
    isKeyword !== undefined &&
    !isKeyword(at, dialect) &&
    !/^[.@#$:]$/.test(at.key(-1)) &&
    !(dialect === 'bigquery' && [at.key(-1), at.key(1)].includes('-'))
  );
}

/** The quoted name that the engine takes for the same as this word. */
export function inQuotes(word: string, dialect: Dialect): string {
  if (/^(mysql|sqlite|bigquery|databricks)$/.test(dialect)) return `\`${word}\``;
  return `"${dialect === 'oracle' || dialect === 'snowflake' ? word.toUpperCase() : word}"`;
}
