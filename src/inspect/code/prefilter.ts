/** Most code has nothing that any rule could object to, and its words show that far sooner than its tokens. */
import { type Clue, ClueFinder, NOT_IN_PROSE, textClue, wordsClue } from './clues.ts';
import type { Family } from './lex/index.ts';
import { PHP_COMMANDS } from './read/calls.ts';
import { DEFAULT_RULES } from './rules/index.ts';
import type { CodeRule } from './rules/rule.ts';

/** Constant strings may be joined to spell a name, as in `window['ev' + 'al']`. */
const SPELLED_IN_PIECES: Clue = [
  ...textClue('+', /(?<=[a-z]['"] ?\+) ?['"][a-z]/iy),
  ...textClue('window[ globalThis[ global[ __builtins__['),
];

/** These parts of a call's path may come from a type, a tag or an operator instead of being written. */
const IMPLIED = /^request\.|\[outside\]|^echo$/;
const AFTER_OWNER = /(?<=[.>:'"]\s*\w+)/y;

/** Ruby and PHP cannot import a method by itself, and some of their calls, as SQL's, need no brackets. */
function placeOf(word: string, isMember: boolean, family: Family): RegExp | undefined {
  if (isMember && (family === 'ruby' || family === 'php')) return AFTER_OWNER;
  const isBare = family === 'ruby' || family === 'sql' || (family === 'php' && PHP_COMMANDS.has(word));
  return isBare ? undefined : NOT_IN_PROSE;
}

const HANDLERS = ['onAssignment', 'onString', 'onBuilt', 'onCommand'] as const;

/** Each list has clues that must all be there for the rule to fire in one of its ways. */
function waysToFire(rule: CodeRule, family: Family, named: (word: string, isMember: boolean) => Clue): Clue[][] {
  const throughCalls = (rule.sinks?.[family] ?? []).flatMap(([calls, , ...needs]) =>
    calls.split(' ').map((pattern) => {
      // A short owner, such as `os`, is in nearly every text and only costs time.
      const words = (pattern.replace(IMPLIED, '').match(/\w+/g) ?? []).filter(
        (word, index, all) => word.length > 2 || index === all.length - 1,
      );
      return [...words.map((word) => named(word, pattern.includes(`.${word}`))), ...needs, ...(rule.callsNeed ?? [])];
    }),
  );
  const hasHandlers = HANDLERS.some((handler) => rule[handler]);
  return [...throughCalls, ...(hasHandlers ? (rule.handlersNeed?.(family) ?? [[]]) : [])];
}

class Prefilter {
  readonly #finder: ClueFinder;
  readonly #ways: number[][];

  constructor(family: Family) {
    const names = new Map<string, Clue>();
    const named = (word: string, isMember: boolean): Clue => {
      const key = `${word} ${isMember}`;
      if (!names.has(key)) names.set(key, wordsClue(word, placeOf(word, isMember, family)));
      return names.get(key) as Clue;
    };
    const ways = [...DEFAULT_RULES.flatMap((rule) => waysToFire(rule, family, named)), [SPELLED_IN_PIECES]];
    const indexes = new Map([...new Set(ways.flat())].map((clue, index) => [clue, index]));
    this.#finder = new ClueFinder([...indexes.keys()]);
    this.#ways = ways.map((clues) => clues.map((clue) => indexes.get(clue) as number));
  }

  passes(source: string): boolean {
    const found = this.#finder.find(source);
    return this.#ways.some((clues) => clues.every((clue) => found[clue] === 1));
  }
}

const prefilters = new Map<Family, Prefilter>();

/** False only if no rule that reads tokens can fire. A shell joins a word from any quoted pieces, so Bash is always read. */
export function isWorthReading(source: string, family: Family): boolean {
  if (family === 'bash') return true;
  if (!prefilters.has(family)) prefilters.set(family, new Prefilter(family));
  return (prefilters.get(family) as Prefilter).passes(source);
}
