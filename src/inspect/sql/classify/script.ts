import type { Dialect } from '../dialects.ts';
import { lex, type Token } from '../lexer.ts';
import { actionsOf, commandFinder } from './client-commands.ts';
import type { Deed } from './deed.ts';
import { statementDeeds } from './statement.ts';

/** Between them, these cut text in each way that matters. */
const GUESSES: Dialect[] = ['postgresql', 'mysql', 'sqlserver', 'bigquery'];
/** A client's command can hold SQL, which can hold another. */
const NESTED_COMMANDS = 3;

/** What a script would do beyond reading. With no dialect, it is whatever any engine would make of it. */
export function scriptDeeds(text: string, dialect: Dialect | undefined, local: boolean): Deed[] {
  const sql = text.replace(/^\ufeff/, '');
  const readings = (dialect ? [dialect] : GUESSES).map((each) => read(sql, each, !dialect, local, 0));
  const sensible = readings.filter(({ deeds, garbled }) => !garbled && !deeds.some(({ kind }) => kind === 'unknown'));
  if (sensible.length === 0) {
    const garbled = readings.every((reading) => reading.garbled);
    const deeds = readings.flatMap((reading) => reading.deeds);
    return garbled
      ? [...deeds, { kind: 'unknown', reason: 'the SQL has an open quote, or a character that hides its meaning' }]
      : deeds;
  }
  // Another engine's reading counts for the harm that it finds, but not for being puzzled.
  return readings.flatMap((reading) => reading.deeds.filter(({ kind }) => kind !== 'unknown'));
}

function read(
  sql: string,
  dialect: Dialect,
  guessed: boolean,
  local: boolean,
  depth: number,
): { deeds: Deed[]; garbled: boolean } {
  const { tokens, open, hazard } = lex(sql, dialect, { commandEnd: commandFinder(dialect) });
  const deeds: Deed[] = [];
  const temporary = new Set<string>();
  let pending: Token[] = [];
  const send = (): void => {
    for (const deed of statementDeeds({ sql, tokens: pending, dialect, guessed, local }, temporary)) deeds.push(deed);
    pending = [];
  };
  for (const token of tokens) {
    if (token.key === ';') send();
    else if (token.type !== 'command') pending.push(token);
    else {
      const command = sql.slice(token.start, token.end);
      // After most of psql's and mysql's commands, the statement goes on.
      if (!command.startsWith('\\') || /^\\(g|watch|crosstab|;)/i.test(command)) send();
      for (const action of actionsOf(command, dialect)) {
        if (action.kind !== 'sql') deeds.push(action);
        else if (depth < NESTED_COMMANDS) deeds.push(...read(action.text, dialect, guessed, local, depth + 1).deeds);
        else deeds.push({ kind: 'unknown', reason: "the client's commands nest too deeply" });
      }
    }
  }
  send();
  return { deeds, garbled: open || sql.includes('\0') || /^(U&|a continued)/.test(hazard ?? '') };
}
