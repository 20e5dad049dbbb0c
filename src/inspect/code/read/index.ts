import type { Family } from '../lex/index.ts';
import type { Token } from '../lex/lexer.ts';
import { readBash } from './bash.ts';
import type { Listener } from './events.ts';
import { readExpression } from './expressions.ts';
import { GRAMMARS } from './grammars.ts';
import { Reader } from './reader.ts';
import { readAll, readEntry, readGroup } from './sequences.ts';

const PRODUCTIONS = { readExpression, readEntry, readGroup, readAll };

/** Goes through the tokens once, following what is known of each value, and tells the listener what the code does. */
export function readCode(tokens: Token[], family: Family, listener: Listener): void {
  if (family === 'bash') readBash(tokens, listener);
  else new Reader(GRAMMARS[family], listener, PRODUCTIONS).all(tokens, '');
}
