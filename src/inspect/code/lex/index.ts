import type { Language } from '../languages.ts';
import { BASH } from './bash.ts';
import { JAVASCRIPT } from './javascript.ts';
import { type Dialect, Lexer, type Token } from './lexer.ts';
import { PHP } from './php.ts';
import { GO, JAVA, SQL } from './plain.ts';
import { PYTHON } from './python.ts';
import { RUBY } from './ruby.ts';

/** TypeScript and the scripts of a page are read as JavaScript. */
export type Family = Exclude<Language, 'typescript' | 'html'>;

export const familyOf = (language: Language): Family =>
  language === 'typescript' || language === 'html' ? 'javascript' : language;

const DIALECTS: Record<Family, Dialect> = {
  javascript: JAVASCRIPT,
  python: PYTHON,
  ruby: RUBY,
  php: PHP,
  go: GO,
  java: JAVA,
  sql: SQL,
  bash: BASH,
};

export interface Lexed {
  tokens: Token[];
  comments: [number, number][];
}

export function lex(source: string, language: Language): Lexed {
  const lexer = new Lexer(source, DIALECTS[familyOf(language)]);
  return { tokens: language === 'html' ? scriptTokens(lexer) : lexer.all(), comments: lexer.comments };
}

function scriptTokens(lexer: Lexer): Token[] {
  const { source } = lexer;
  const scripts: Token[][] = [];
  const opening = /<!--|<script\b[^<>]{0,1000}>/gi;
  const closing = /<\/script|$/gi;
  for (let match = opening.exec(source); match; match = opening.exec(source)) {
    Object.assign(lexer, { position: match.index, limit: source.length });
    if (match[0] === '<!--') {
      lexer.comment(lexer.after('-->', match.index));
    } else {
      closing.lastIndex = lexer.position = opening.lastIndex;
      lexer.limit = closing.exec(source)?.index ?? source.length;
      // Each script is wrapped, so that its brackets pair up within it.
      lexer.tokens = [];
      lexer.compound('markup', () => ['', lexer.until('')]);
      scripts.push(lexer.tokens);
    }
    opening.lastIndex = lexer.position;
  }
  return scripts.flat();
}
