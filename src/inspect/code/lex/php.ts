import { dialect, type Lexer, type Part, type Reader } from './lexer.ts';
import { blockComment, codeBetween, heredocParts, quotes, skipCommentTail } from './strings.ts';

const VARIABLE = /\$[A-Za-z_]\w*(?:->[A-Za-z_]\w*|\[[\w$-]{1,100}\])?/y;

function simpleVariable(lexer: Lexer): Part | undefined {
  if (lexer.at('${')) return codeBetween(lexer, 2, '}');
  const variable = lexer.peek(VARIABLE)?.[0];
  if (!variable) return undefined;
  const { limit } = lexer;
  lexer.limit = Math.min(lexer.position + variable.length, limit);
  const tokens = lexer.until('');
  lexer.limit = limit;
  return tokens;
}

const HOLES = { $: simpleVariable, '{': (lexer: Lexer) => (lexer.at('{$') ? codeBetween(lexer, 1, '}') : undefined) };
const HEREDOC = /<<<[ \t]*(["']?)(\w+)\1/y;

const heredoc: Reader = (lexer) => {
  const [opening, quote, name = ''] = lexer.peek(HEREDOC) ?? [];
  if (!opening) return false;
  const isTerminator = (line: string): boolean => /^\s*(\w*)/.exec(line)?.[1] === name;
  return lexer.compound('string', () => {
    lexer.position += opening.length;
    const parts = heredocParts(lexer, isTerminator, quote === "'" ? undefined : HOLES);
    // The code goes on right after the terminator, on its line.
    const lastLine = lexer.source.lastIndexOf('\n', lexer.resumeAt - 2) + 1;
    const closed = lastLine > lexer.position && isTerminator(lexer.source.slice(lastLine, lexer.resumeAt));
    lexer.position = closed ? lexer.after(name, lastLine) : lexer.limit;
    lexer.resumeAt = 0;
    return parts;
  });
};

/** Skips the page's own text. */
function skipToCode(lexer: Lexer): true {
  const opening = /<\?(?:php\b|=|(?=\s))/gi;
  opening.lastIndex = lexer.position;
  const match = opening.exec(lexer.source);
  lexer.position = match ? Math.min(match[0] === '<?=' ? match.index : opening.lastIndex, lexer.limit) : lexer.limit;
  return true;
}

/** Even a comment ends at `?>`. */
const lineComment: Reader = (lexer) => {
  const end = /\n|\?>|$/g;
  end.lastIndex = lexer.position;
  return lexer.comment(Math.min(end.exec(lexer.source)?.index ?? lexer.limit, lexer.limit));
};

export const PHP = dialect({
  nameChars: '$\\',
  readers: {
    '#': (lexer) => !lexer.at('#[') && lineComment(lexer),
    '/': (lexer) => (lexer.at('//') ? lineComment(lexer) : blockComment(lexer)),
    '?': (lexer) => lexer.at('?>') && Boolean(lexer.add('operator', lexer.position + 2, ';')) && skipToCode(lexer),
    '<': (lexer) => (lexer.at('<?=') ? Boolean(lexer.add('name', lexer.position + 3, 'echo')) : heredoc(lexer)),
    '"': quotes({ close: '"', multiline: true, holes: HOLES }),
    "'": quotes({ close: "'", multiline: true }),
    '`': quotes({ close: '`', multiline: true, holes: HOLES }, 'command'),
  },
  // A fragment has no opening tag, or has a closing one first.
  prologue(lexer) {
    const [tag] = /<\?(?:php\b|=|\s)|\?>/i.exec(lexer.source) ?? [];
    const isPage =
      lexer.peek(/\s*</y) || (tag?.startsWith('<') && !/[$;]/.test(lexer.source.slice(0, lexer.source.indexOf(tag))));
    if (isPage) skipToCode(lexer);
    else skipCommentTail(lexer);
  },
});
