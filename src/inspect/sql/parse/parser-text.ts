/**
 * The text that a parser is given. It is rebuilt from our tokens, with no comments and only plain strings, so that a
 * parser cannot disagree with the engine about where one ends. Idioms that a parser lacks become ones with the same
 * names and calls. The engine always gets the original.
 */
import type { Dialect } from '../dialects.ts';
import { contentOf, type Token } from '../lexer.ts';
import { Cursor, type Rewrite } from './cursor.ts';
import { idiomsOf, rewriteIdiom } from './idioms.ts';
import { inQuotes, isPlainName } from './plain-words.ts';

const PLACEHOLDER = /%(\(\w+\))?s\b|:\w+|\?\d*/y;

/** For the tokens from `from` up to `to`. */
export function parserText(sql: string, tokens: Token[], dialect: Dialect, from = 0, to = tokens.length): string {
  const idioms = dialect === 'postgresql' ? undefined : idiomsOf(dialect);
  const at = new Cursor(tokens, from, to, (start, end) => parserText(sql, tokens, dialect, start, end));
  let text = '';
  let copiedTo = tokens[from]?.start ?? 0;
  let previousEnd = copiedTo;
  const replace = (start: number, end: number, replacement: string): void => {
    text += sql.slice(copiedTo, start) + replacement;
    copiedTo = end;
  };
  for (let token = at.token(0); token; token = at.token(0)) {
    if (token.start > previousEnd && (token.start > previousEnd + 1 || sql[previousEnd] !== ' ')) {
      const gap = sql.slice(previousEnd, token.start);
      if (/\S/.test(gap)) replace(previousEnd, token.start, gap.replace(/[^\n]+/g, ' '));
    }
    const candidates = idioms?.get(token.key);
    const rewrite = rewriteToken(sql, token, at, dialect) ?? (candidates && rewriteIdiom(at, candidates));
    at.advance(Math.min(rewrite?.[0] ?? 1, to - at.index));
    previousEnd = (at.token(-1) as Token).end;
    if (rewrite) replace(token.start, previousEnd, rewrite[1]);
  }
  return text + sql.slice(copiedTo, previousEnd);
}

function rewriteToken(sql: string, token: Token, at: Cursor, dialect: Dialect): Rewrite | undefined {
  if (token.type === 'symbol') return '%:?'.includes(token.key) ? placeholder(sql, token, at, dialect) : undefined;
  if (dialect === 'postgresql') return undefined;
  if (token.type === 'string') {
    const quote = sql[token.start] === '"' ? '"' : "'";
    const plain = contentOf(sql, token).replace(/['"\\]/g, (char) =>
      char === "'" && dialect === 'sqlite' ? "''" : ' ',
    );
    return [1, `${at.key(-1) === '.' ? '' : ' '}${quote}${plain}${quote} `];
  }
  // The parser takes Spark's `1L` for a name.
  if (token.type === 'number' && dialect === 'databricks' && at.key(-1) !== '.')
    return /[a-z]/i.test(sql.charAt(token.end - 1)) ? [1, ' 0 '] : undefined;
  const needsQuotes = isPlainName(token.key, at, dialect) || (dialect === 'mysql' && /^\d/.test(token.key));
  return needsQuotes ? [1, inQuotes(contentOf(sql, token), dialect)] : undefined;
}

/** Only where an operand must come, since elsewhere these characters are operators, slices or paths. */
function placeholder(sql: string, token: Token, at: Cursor, dialect: Dialect): Rewrite | undefined {
  PLACEHOLDER.lastIndex = token.start;
  if (!at.expectsOperand || !PLACEHOLDER.test(sql)) return undefined;
  let count = 1;
  while ((at.token(count)?.start ?? sql.length) < PLACEHOLDER.lastIndex) count++;
  if (at.token(count - 1)?.end !== PLACEHOLDER.lastIndex) return undefined;
  if (dialect === 'postgresql') return [count, ' $1 '];
  return [count, /^(limit|offset)$/.test(at.key(-1)) ? ' 0 ' : ' (0) '];
}
