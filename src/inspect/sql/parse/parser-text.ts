/**
 * The text that a parser is given. It is rebuilt from our tokens, with no comments and only plain strings, so that a
 * parser cannot disagree with the engine about where one ends. Idioms that a parser lacks become ones with the same
 * names and calls. The engine always gets the original.
 */
import { names } from '../../../core/text.ts';
import type { Dialect } from '../dialects.ts';
import { BEFORE_OPERAND } from '../keywords.ts';
import { contentOf, type Token } from '../lexer.ts';

/** How many tokens a rewrite takes, and what stands for them. */
type Rewrite = [count: number, text: string];

const PLACEHOLDER = /%(\(\w+\))?s\b|:\w+|\?\d*/y;
const QUERY_HINTS = names(`( ) , maxrecursion maxdop recompile fast force order hash loop merge join group concat
  union optimize for unknown`);
const SAMPLE_WORDS = names('( ) , % percent rows reservoir bernoulli system repeatable');

export function parserText(sql: string, tokens: Token[], dialect: Dialect): string {
  let text = '';
  let copiedTo = tokens[0]?.start ?? 0;
  let previousEnd = copiedTo;
  const replace = (start: number, end: number, replacement: string): void => {
    text += sql.slice(copiedTo, start) + replacement;
    copiedTo = end;
  };
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index] as Token;
    if (token.start > previousEnd && (token.start > previousEnd + 1 || sql[previousEnd] !== ' ')) {
      const gap = sql.slice(previousEnd, token.start);
      if (/\S/.test(gap)) replace(previousEnd, token.start, gap.replace(/[^\n]+/g, ' '));
    }
    const rewrite = rewriteAt(sql, tokens, index, dialect);
    if (rewrite) index += rewrite[0] - 1;
    previousEnd = (tokens[index] as Token).end;
    if (rewrite) replace(token.start, previousEnd, rewrite[1]);
  }
  return text + sql.slice(copiedTo, previousEnd);
}

function rewriteAt(sql: string, tokens: Token[], index: number, dialect: Dialect): Rewrite | undefined {
  const token = tokens[index] as Token;
  if (token.type === 'symbol' && '%:?'.includes(token.key)) return placeholder(sql, tokens, index, dialect);
  if (dialect === 'postgresql') return undefined;
  if (token.type === 'string') {
    const quote = sql[token.start] === '"' ? '"' : "'";
    const plain = contentOf(sql, token).replace(/['"\\]/g, (char) =>
      char === "'" && dialect === 'sqlite' ? "''" : ' ',
    );
    return [1, `${tokens[index - 1]?.key === '.' ? '' : ' '}${quote}${plain}${quote} `];
  }
  if (dialect === 'mysql' && token.type === 'word' && /^[\d]/.test(token.key))
    return [1, `\`${contentOf(sql, token)}\``];
  return IDIOMS[dialect]?.(new Cursor(tokens, index));
}

/** Only where an operand must come, since elsewhere these characters are operators, slices or paths. */
function placeholder(sql: string, tokens: Token[], index: number, dialect: Dialect): Rewrite | undefined {
  const previous = tokens[index - 1];
  const expectsOperand =
    previous?.type === 'symbol'
      ? !'[]):}?'.includes(previous.key)
      : BEFORE_OPERAND.has(previous?.key ?? '') && !/[.:]/.test(tokens[index - 2]?.key ?? '');
  PLACEHOLDER.lastIndex = (tokens[index] as Token).start;
  if (!expectsOperand || !PLACEHOLDER.test(sql)) return undefined;
  let count = 1;
  while ((tokens[index + count]?.start ?? sql.length) < PLACEHOLDER.lastIndex) count++;
  if (tokens[index + count - 1]?.end !== PLACEHOLDER.lastIndex) return undefined;
  return [count, dialect === 'postgresql' ? ' $1 ' : ' (0) '];
}

class Cursor {
  readonly #tokens: Token[];
  readonly #index: number;

  constructor(tokens: Token[], index: number) {
    this.#tokens = tokens;
    this.#index = index;
  }

  key(offset: number): string | undefined {
    return this.#tokens[this.#index + offset]?.key;
  }

  /** Whether these keys come next. */
  is(...keys: string[]): boolean {
    return keys.every((key, offset) => this.key(offset) === key);
  }

  /** Replaces `skip` tokens and the bracket after them, with all that it holds. */
  through(skip: number, text: string): Rewrite | undefined {
    for (let offset = skip, depth = 0; this.key(offset) !== undefined; offset++) {
      depth += this.key(offset) === '(' ? 1 : this.key(offset) === ')' ? -1 : 0;
      if (depth === 0) return [offset + 1, text];
    }
    return undefined;
  }

  /** Drops `skip` tokens and the numbers and listed words after them, as far as brackets balance. */
  drop(skip: number, words: Set<string>): Rewrite | undefined {
    let count = skip;
    for (let offset = skip, depth = 0; depth >= 0; offset++) {
      const token = this.#tokens[this.#index + offset];
      if (!token || !(token.type === 'number' || words.has(token.key)) || (token.key === ',' && depth === 0)) break;
      depth += token.key === '(' ? 1 : token.key === ')' ? -1 : 0;
      if (depth === 0) count = offset + 1;
    }
    return count > skip ? [count, ' '] : undefined;
  }
}

function materialized(at: Cursor): Rewrite | undefined {
  if (at.is('as', 'materialized', '(')) return [2, 'AS '];
  return at.is('as', 'not', 'materialized', '(') ? [3, 'AS '] : undefined;
}

const IDIOMS: Partial<Record<Dialect, (at: Cursor) => Rewrite | undefined>> = {
  sqlite: materialized,
  duckdb(at) {
    if (at.is('using', 'sample')) return at.drop(2, SAMPLE_WORDS);
    if (at.is('lambda') && at.key(2) === ':') return [3, `${at.key(1)} -> `];
    if (at.is('*', '*') && at.key(-1) !== '.') return [2, '*'];
    if (at.is('asof', 'join') || at.is('asof', 'left') || at.is('positional', 'join')) return [1, ' '];
    return materialized(at);
  },
  trino(at) {
    const isType = at.key(-1) === 'as' && /^(array|map|row)$/.test(at.key(0) ?? '') && at.key(1) === '(';
    return isType ? at.through(1, 'ARRAY<INT>') : undefined;
  },
  mysql: (at) => (at.is('!') && at.key(1) !== '=' ? [1, ' NOT '] : undefined),
  sqlserver: (at) => (at.is('option', '(') ? at.drop(1, QUERY_HINTS) : undefined),
  oracle(at) {
    const isKeep = at.is('keep', '(', 'dense_rank') && (at.key(3) === 'first' || at.key(3) === 'last');
    return isKeep ? [4, 'WITHIN GROUP ('] : undefined;
  },
};
