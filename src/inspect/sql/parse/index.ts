import type { Dialect } from '../dialects.ts';
import type { Token } from '../lexer.ts';
import type { Statement } from '../tree.ts';
import { parserText } from './parser-text.ts';
import { parseOther, parsePostgres } from './parsers.ts';
import { fromPostgres } from './postgres.ts';
import { fromSqlparser } from './sqlparser.ts';

/** Parses one screened statement, or refuses it. Use it inside `whenLoaded`. */
export function parseStatement(sql: string, tokens: Token[], dialect: Dialect): Statement {
  const text = parserText(sql, tokens, dialect);
  return dialect === 'postgresql'
    ? fromPostgres(parsePostgres(text))
    : fromSqlparser(parseOther(text, dialect), dialect);
}
