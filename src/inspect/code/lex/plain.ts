/** The languages whose strings hold no code. */
import { dialect, type Reader } from './lexer.ts';
import { blockComment, lineComment, quoted, quotes, skipCommentTail, slashComment, stringParts } from './strings.ts';

const COMMON = { '/': slashComment, '"': quotes({ close: '"' }), "'": quotes({ close: "'" }) };

export const GO = dialect({
  nameChars: '',
  readers: { ...COMMON, '`': quotes({ close: '`', multiline: true, escapes: 'none' }) },
});

const textBlock: Reader = (lexer) => lexer.at('"""') && quoted(lexer, 3, { close: '"""', multiline: true });

export const JAVA = dialect({
  nameChars: '$',
  prologue: skipCommentTail,
  readers: { ...COMMON, '"': (lexer) => textBlock(lexer) || COMMON['"'](lexer) },
});

/** A quote is escaped by doubling it. */
const sqlString: Reader = (lexer) =>
  lexer.compound('string', () => {
    const runs: string[] = [];
    do {
      lexer.position++;
      runs.push(stringParts(lexer, { close: "'", multiline: true, escapes: 'none' }).join(''));
    } while (lexer.position < lexer.limit && lexer.at("'"));
    return [runs.join("'")];
  });

const quotedName =
  (close: string): Reader =>
  (lexer) =>
    Boolean(lexer.add('name', lexer.after(close, lexer.position + 1)));

/** The `N` of `N'text'`, which says nothing that matters here. */
const stringPrefix: Reader = (lexer) => lexer.source[lexer.position + 1] === "'" && ++lexer.position > 0;

/** A body in `$$` quotes is nearly always a function's, so it is read as code. */
export const SQL = dialect({
  nameChars: '@$',
  readers: {
    '-': (lexer) => lexer.at('--') && lineComment(lexer),
    '#': (lexer) => lexer.peek(/#(\s|$)/y) !== null && lineComment(lexer),
    '/': blockComment,
    "'": sqlString,
    '"': quotedName('"'),
    '`': quotedName('`'),
    N: stringPrefix,
    E: stringPrefix,
  },
});
