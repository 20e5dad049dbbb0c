import { escapeRegex } from './span.ts';

const LONG_TEXT = 1024;

/** On a short text V8 first makes bytecode, which for a large expression takes three times as long as machine code. */
function compileFor(regex: RegExp, text: string): RegExp {
  if (text.length < LONG_TEXT) regex.test(text.padEnd(LONG_TEXT));
  return regex;
}

export interface Cued {
  /** A match starts with one of these. */
  cues: string[];
}

/**
 * Runs many patterns in one pass. Each is tried only where one of its cues stands, and is compiled only then, so
 * ordinary text costs one search and a new process compiles almost nothing.
 */
export class CueScanner<Pattern extends Cued> {
  readonly #patterns: Pattern[];
  readonly #compile: (pattern: Pattern) => RegExp;
  readonly #anyCue: RegExp;
  readonly #regexes = new Map<Pattern, RegExp>();
  readonly #byCue = new Map<string, { pattern: Pattern; regex: RegExp }[]>();

  /** `compile` gives a sticky expression. With `wholeWords`, a cue that is a word is not found inside another. */
  constructor(patterns: Pattern[], compile: (pattern: Pattern) => RegExp, wholeWords = false) {
    this.#patterns = patterns;
    this.#compile = compile;
    const cues = [...new Set(patterns.flatMap(({ cues }) => cues))].sort((a, b) => b.length - a.length);
    const isWord = (cue: string): boolean => wholeWords && /^\w+$/.test(cue);
    const words = cues.filter(isWord);
    const others = cues.filter((cue) => !isWord(cue)).map(escapeRegex);
    this.#anyCue = new RegExp(
      [...others, ...(words.length > 0 ? [`\\b(?:${words.join('|')})\\b`] : [])].join('|'),
      'g',
    );
  }

  /** `accept` says whether a match counts. Cues inside one that does are passed over. */
  scan(text: string, accept: (pattern: Pattern, match: RegExpExecArray) => boolean): void {
    for (let from = 0; ; ) {
      this.#anyCue.lastIndex = from;
      const cue = this.#anyCue.exec(text);
      if (!cue) return;
      from = cue.index + 1;
      for (const { pattern, regex } of this.#cuedBy(cue[0], text)) {
        regex.lastIndex = cue.index;
        const match = regex.exec(text);
        if (!match || !accept(pattern, match)) continue;
        from = Math.max(from, match.index + match[0].length);
        break;
      }
    }
  }

  #regexOf(pattern: Pattern): RegExp {
    const regex = this.#regexes.get(pattern) ?? this.#compile(pattern);
    this.#regexes.set(pattern, regex);
    return regex;
  }

  #cuedBy(found: string, text: string): { pattern: Pattern; regex: RegExp }[] {
    let cued = this.#byCue.get(found);
    if (!cued) {
      const startsIt = (cue: string): boolean => cue === found || (!/^\w+$/.test(found) && found.startsWith(cue));
      cued = this.#patterns
        .filter(({ cues }) => cues.some(startsIt))
        .map((pattern) => ({ pattern, regex: compileFor(this.#regexOf(pattern), text) }));
      this.#byCue.set(found, cued);
    }
    return cued;
  }
}
