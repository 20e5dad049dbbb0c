/** Bash has words where other languages have expressions. Each word is a `string` token, with its quotes taken off. */
import { dialect, type Lexer, type Part, type Reader, type Token } from './lexer.ts';
import { codeBetween, heredocParts, lineComment, stringParts } from './strings.ts';

/** Collects the tokens that `read` adds, as one part of a word. */
function asPart(lexer: Lexer, read: () => unknown): Token[] {
  const outer = lexer.tokens;
  const tokens: Token[] = [];
  lexer.tokens = tokens;
  lexer.descend();
  read();
  lexer.ascend();
  lexer.tokens = outer;
  return tokens;
}

const VARIABLE = /\$(?:([A-Za-z_]\w*|[\d@*#?$!-])|\{([#!]?\w+|[@*#?$!-])?)/y;

function skipArithmetic(lexer: Lexer, from: number): number {
  let depth = 0;
  for (let at = from; at < lexer.limit; at++) {
    if (lexer.source[at] === '(') depth++;
    else if (lexer.source[at] === ')' && --depth === 0) return at + 1;
  }
  return lexer.limit;
}

function dollar(lexer: Lexer): Part | undefined {
  if (lexer.at('$((')) return asPart(lexer, () => lexer.add('number', skipArithmetic(lexer, lexer.position)));
  if (lexer.at('$(')) return asPart(lexer, () => lexer.compound('command', () => [codeBetween(lexer, 2, ')')]));
  const [opening, bare, braced = ''] = lexer.peek(VARIABLE) ?? [];
  if (!opening) return undefined;
  return asPart(lexer, () => {
    const token = lexer.add('name', lexer.position + opening.length, bare ?? braced);
    if (bare === undefined) token.parts = stringParts(lexer, { close: '}', multiline: true, holes: HOLES });
    token.end = lexer.position;
  });
}

function backticks(lexer: Lexer): Part {
  const { limit, source } = lexer;
  let end = lexer.position + 1;
  while (end < limit && source[end] !== '`') end += source[end] === '\\' ? 2 : 1;
  return asPart(lexer, () =>
    lexer.compound('command', () => {
      lexer.limit = Math.min(end, limit);
      const tokens = codeBetween(lexer, 1, '');
      Object.assign(lexer, { limit, position: Math.min(end + 1, limit) });
      return [tokens];
    }),
  );
}

const HOLES = { $: dollar, '`': backticks };
const PLAIN = /[^\x00-\x20\xa0;&|<>()'"`$\\]+/y;

function wordPiece(lexer: Lexer): Part[] | undefined {
  const { source, position } = lexer;
  const char = source.charAt(position);
  const plain = lexer.peek(PLAIN)?.[0];
  if (plain) {
    lexer.position = Math.min(position + plain.length, lexer.limit);
    return [source.slice(position, lexer.position)];
  }
  if (char === '"' || char === "'" || lexer.at("$'")) {
    lexer.position += char === '$' ? 2 : 1;
    const holes = char === '"' ? HOLES : undefined;
    return stringParts(lexer, {
      close: char === '"' ? char : "'",
      multiline: true,
      holes,
      escapes: char === "'" ? 'none' : undefined,
    });
  }
  if (char === '\\') {
    lexer.position = Math.min(position + (lexer.at('\\\r\n') ? 3 : 2), lexer.limit);
    return [source.slice(position + 1, lexer.position).replace(/\r?\n/, '')];
  }
  if (char === '`') return [backticks(lexer)];
  return char === '$' ? [dollar(lexer) ?? source.charAt(lexer.position++)] : undefined;
}

const word: Reader = (lexer) =>
  !lexer.peek(/\\\r?\n/y) &&
  lexer.compound('string', () => {
    const parts: Part[] = [];
    while (lexer.position < lexer.limit) {
      const piece = wordPiece(lexer);
      if (!piece) break;
      for (const part of piece) parts.push(part);
    }
    return parts;
  });

const HEREDOC = /<<-?[ \t]*(?:(["'])([^\n"']{1,100})\1|(\\?)([\w.!-]{1,100}))/y;
const OPERATOR = /<<<|&>>?|[<>]&|>[>|]|&&|\|[|&]|;;|./y;

const operator: Reader = (lexer) => {
  if (lexer.at('<(') || lexer.at('>('))
    return lexer.compound('string', () => [
      asPart(lexer, () => lexer.compound('command', () => [codeBetween(lexer, 2, ')')])),
    ]);
  const heredoc = lexer.peek(HEREDOC);
  if (!heredoc) return Boolean(lexer.add('operator', lexer.position + (lexer.peek(OPERATOR)?.[0].length ?? 1)));
  const name = heredoc[2] ?? heredoc[4];
  lexer.add('operator', lexer.position + heredoc[0].length, '<<');
  return lexer.compound('string', () =>
    heredocParts(lexer, (line) => line.trim() === name, heredoc[1] || heredoc[3] ? undefined : HOLES),
  );
};

const printable = Array.from({ length: 95 }, (_, index) => String.fromCharCode(33 + index));

export const BASH = dialect({
  nameChars: '',
  readers: {
    ...Object.fromEntries(printable.map((char) => [char, ';&|<>'.includes(char) ? operator : word])),
    '#': lineComment,
    '(': (lexer) => lexer.at('((') && Boolean(lexer.add('number', skipArithmetic(lexer, lexer.position))),
    ')': () => false,
  },
});
