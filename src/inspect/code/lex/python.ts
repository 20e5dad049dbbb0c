import { dialect, type Lexer, type Part, type Reader } from './lexer.ts';
import { lineComment, quoted } from './strings.ts';

const FORMAT_SPEC = /(?:[^{}\n"']|\{[^{}\n"']{0,100}\}){0,100}\}?/y;

function replacementField(lexer: Lexer): Part {
  if (lexer.at('{{')) {
    lexer.position += 2;
    return '{';
  }
  lexer.position++;
  const tokens = lexer.until('}:');
  lexer.position = Math.min(lexer.position + (lexer.peek(FORMAT_SPEC)?.[0].length ?? 0), lexer.limit);
  // A conversion, as in `{name!r}`.
  return tokens.at(-2)?.text === '!' ? tokens.slice(0, -2) : tokens;
}

const FIELDS = { '{': replacementField };
const OPENING = /([rbuft]{0,2})("""|'''|"|')/iy;

const string: Reader = (lexer) => {
  const [opening, prefix = '', close = ''] = lexer.peek(OPENING) ?? [];
  if (!opening) return false;
  const holes = /[ft]/i.test(prefix) ? FIELDS : undefined;
  const escapes = /r/i.test(prefix) ? 'raw' : undefined;
  return quoted(lexer, opening.length, { close, multiline: close.length > 1, escapes, holes });
};

const isQuote = (char: string | undefined): boolean => char === '"' || char === "'";
const prefixedString: Reader = (lexer) =>
  (isQuote(lexer.source[lexer.position + 1]) || isQuote(lexer.source[lexer.position + 2])) && string(lexer);

export const PYTHON = dialect({
  nameChars: '',
  readers: {
    '#': lineComment,
    '"': string,
    "'": string,
    ...Object.fromEntries([...'rbuftRBUFT'].map((letter) => [letter, prefixedString])),
  },
});
