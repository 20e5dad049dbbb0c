import type { Call } from './read/events.ts';
import type { Value } from './read/value.ts';

const LOCAL = 'local.';

/** Tells when a function of the file's own is only ever given constants, so that its one parameter is as good as one. */
export class Wrappers {
  readonly #source: string;
  readonly #parameters = new Map<string, string>();
  readonly #given = new Map<string, (Value | undefined)[]>();
  #mentions: Map<string, number> | undefined;

  constructor(source: string) {
    this.#source = source;
  }

  noteFunction(name: string, firstParameter: string): void {
    this.#parameters.set(name, firstParameter);
  }

  noteCall({ path, name, args }: Call): void {
    if (!path.startsWith(LOCAL)) return;
    const given = this.#given.get(name) ?? [];
    given.push(args[0]);
    this.#given.set(name, given);
  }

  /** Whether the value is the function's first parameter, just as it came in. */
  isParameter(name: string, value: Value): boolean {
    return value.kind === 'other' && value.path === value.name && value.name === this.#parameters.get(name);
  }

  /** A function that is exported, decorated or passed on has callers that cannot be seen. */
  isOnlyGiven(name: string, isHarmless: (value: Value) => boolean): boolean {
    const given = this.#given.get(name);
    if (!given?.every((value) => value && isHarmless(value))) return false;
    this.#mentions ??= this.#countMentions();
    return this.#mentions.get(name) === given.length + 1;
  }

  #countMentions(): Map<string, number> {
    const counts = new Map<string, number>();
    const words = /(\bexport (?:default )?(?:async )?function |^@[^\n]{1,200}\n(?:async )?def )?(?<![\w$.])([\w$]+)/gm;
    for (const [, handedOut, word = ''] of this.#source.matchAll(words))
      if (this.#given.has(word)) counts.set(word, (counts.get(word) ?? 0) + (handedOut ? 2 : 1));
    return counts;
  }
}
