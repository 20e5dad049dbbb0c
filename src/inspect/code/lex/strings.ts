import type { Lexer, Part, Reader, Token, TokenKind } from './lexer.ts';

export interface Quoting {
  /** '' if it runs to the lexer's limit. */
  close: string;
  /** A bracket that nests inside it, as in Ruby's `%q(a (b))`. */
  nests?: string | undefined;
  multiline?: boolean;
  /** With `raw`, a backslash keeps the string open but stays in the text. */
  escapes?: 'raw' | 'none' | undefined;
  /** The character that may start an interpolation, and how one is read. */
  holes?: Record<string, (lexer: Lexer) => Part | undefined> | undefined;
}

const ESCAPED: Record<string, string> = {
  n: '\n',
  t: '\t',
  r: '\r',
  '\n': '',
  '\\': '\\',
  '"': '"',
  "'": "'",
  '`': '`',
  $: '$',
};
const unescaped = (text: string): string =>
  text.includes('\\') ? text.replace(/\\([\s\S])/g, (whole, char) => ESCAPED[char] ?? whole) : text;

const BACKSLASH = 92;
const NEWLINE = 10;

/** Reads from inside a string to just after its end. One that is left open ends with its line, if it must fit on one. */
export function stringParts(lexer: Lexer, { close, nests, multiline, escapes, holes }: Quoting): Part[] {
  const { source, limit } = lexer;
  const parts: Part[] = [];
  const closeCode = close.charCodeAt(0);
  const nestCode = nests === undefined ? -1 : nests.charCodeAt(0);
  let from = lexer.position;
  let at = from;
  let depth = 0;
  let closed = false;
  const textTo = (end: number): string => (escapes ? source.slice(from, end) : unescaped(source.slice(from, end)));
  for (; at < limit; at++) {
    const code = source.charCodeAt(at);
    if (code === BACKSLASH && escapes !== 'none') {
      if (escapes !== 'raw' || !holes?.[source.charAt(at + 1)]) at += source.startsWith('\r\n', at + 1) ? 2 : 1;
    } else if (code === closeCode && source.startsWith(close, at) && depth-- === 0) {
      closed = true;
      break;
    } else if (code === NEWLINE && !multiline) {
      break;
    } else if (code === nestCode) {
      depth++;
    } else if (holes && (code === 35 || code === 36 || code === 96 || code === 123)) {
      lexer.position = at;
      const hole = holes[source.charAt(at)]?.(lexer);
      if (hole === undefined) continue;
      parts.push(textTo(at), hole);
      from = lexer.position;
      at = from - 1;
    }
  }
  at = Math.min(at, limit);
  parts.push(textTo(at));
  lexer.position = closed ? at + close.length : at;
  return parts;
}

/** Reads a string whose opening is `openLength` characters long. */
export function quoted(lexer: Lexer, openLength: number, quoting: Quoting, kind: TokenKind = 'string'): true {
  return lexer.compound(kind, () => {
    lexer.position += openLength;
    return stringParts(lexer, quoting);
  });
}

export const quotes =
  (quoting: Quoting, kind?: TokenKind): Reader =>
  (lexer) =>
    quoted(lexer, quoting.close.length, quoting, kind);

/** Reads the code of an interpolation such as `${…}`. */
export function codeBetween(lexer: Lexer, openLength: number, close: string): Token[] {
  lexer.position += openLength;
  const tokens = lexer.until(close);
  lexer.position = Math.min(lexer.position + 1, lexer.limit);
  return tokens;
}

export const lineComment: Reader = (lexer) => lexer.comment(lexer.lineEnd());

export const blockComment: Reader = (lexer) => lexer.at('/*') && lexer.comment(lexer.after('*/', lexer.position + 2));

/** A fragment may start inside a comment whose lines each begin with a star. */
export function skipCommentTail(lexer: Lexer): void {
  const line = /\s*\*(?=[\s/])[^\n]*/y;
  for (let match = lexer.peek(line); match; match = lexer.peek(line)) {
    const close = lexer.source.slice(lexer.position, line.lastIndex).indexOf('*/');
    lexer.comment(close < 0 ? line.lastIndex : lexer.position + close + 2);
    if (close >= 0) return;
  }
}

export const slashComment: Reader = (lexer) => (lexer.at('//') ? lineComment(lexer) : blockComment(lexer));

/** Reads the body that starts on the next line, and makes the lexer skip it when it gets there. */
export function heredocParts(lexer: Lexer, isTerminator: (line: string) => boolean, holes: Quoting['holes']): Part[] {
  const { position, limit, source } = lexer;
  const start = lexer.resumeAt > position ? lexer.resumeAt : Math.min(lexer.lineEnd() + 1, limit);
  let end = start;
  while (end < limit && !isTerminator(source.slice(end, lexer.lineEnd(end))))
    end = Math.min(lexer.lineEnd(end) + 1, limit);
  Object.assign(lexer, { position: start, limit: end, resumeAt: 0 });
  const parts = stringParts(lexer, { close: '', multiline: true, holes, escapes: holes ? undefined : 'none' });
  Object.assign(lexer, { position, limit });
  lexer.resumeAt = Math.min(lexer.lineEnd(end) + 1, limit);
  return parts;
}

/** Whether an operand may come next, as opposed to an operator. `keywords` are the names that one may follow. */
export function expectsOperand({ previous }: Lexer, keywords: Set<string>): boolean {
  if (!previous || previous.kind === 'open') return true;
  if (previous.kind === 'operator') return previous.text !== '++' && previous.text !== '--';
  return previous.kind === 'name' && keywords.has(previous.text);
}
