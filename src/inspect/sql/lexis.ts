import type { Dialect } from './dialects.ts';

/** How an engine cuts text into tokens. */
export interface Lexis {
  /** The characters that open a quoted name. A double quote that is not among them opens a string. */
  nameQuotes: string;
  /** Whether a backslash escapes a quote in a plain string, as the engine is usually set up. */
  backslash: boolean;
  /** A setting of the server can reverse `backslash`. */
  backslashVaries?: boolean;
  /** Letters that belong to the string that follows them. */
  stringPrefix: RegExp;
  dollarQuote?: RegExp;
  tripleQuotes?: boolean;
  /** What starts a comment to the end of the line, beside `--`. */
  lineComment?: string;
  nestsComments?: boolean;
  /** The rest of a word, from its second character. */
  wordPart: RegExp;
  /** A name may start with a digit. */
  digitNames?: boolean;
}

const wordPart = (more: string): RegExp => new RegExp(`[\\w$${more}\\p{L}\\p{M}\\p{N}]*`, 'uy');

const STANDARD: Lexis = { nameQuotes: '"', backslash: false, stringPrefix: /^[nx]$/, wordPart: wordPart('') };
const POSTGRES: Lexis = {
  ...STANDARD,
  stringPrefix: /^[benx]$/,
  dollarQuote: /\$(?:[A-Za-z_\x80-\uffff][\w\x80-\uffff]*)?\$/y,
  nestsComments: true,
};
const BACKTICKS: Lexis = { ...STANDARD, nameQuotes: '`', backslash: true, digitNames: true };

export const LEXIS: Record<Dialect, Lexis> = {
  postgresql: { ...POSTGRES, backslashVaries: true },
  redshift: { ...POSTGRES, backslash: true, backslashVaries: true },
  duckdb: POSTGRES,
  mysql: {
    ...BACKTICKS,
    backslashVaries: true,
    stringPrefix: /^([bnx]|_(utf8(mb[34])?|latin1|ascii|binary))$/,
    lineComment: '#',
  },
  sqlite: { ...STANDARD, nameQuotes: '"`[', stringPrefix: /^x$/ },
  sqlserver: { ...STANDARD, nameQuotes: '"[', stringPrefix: /^n$/, nestsComments: true, wordPart: wordPart('#@') },
  oracle: { ...STANDARD, stringPrefix: /^n$/, wordPart: wordPart('#') },
  snowflake: { ...STANDARD, backslash: true, stringPrefix: /^x$/, dollarQuote: /\$\$/y, lineComment: '//' },
  bigquery: { ...BACKTICKS, stringPrefix: /^(b|r|br|rb)$/, tripleQuotes: true, lineComment: '#' },
  databricks: { ...BACKTICKS, stringPrefix: /^[rx]$/, nestsComments: true },
  trino: { ...STANDARD, stringPrefix: /^x$/ },
};
