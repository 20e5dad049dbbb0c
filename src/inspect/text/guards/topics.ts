import { Folded } from '../fold.ts';
import { escapeRegex, mergeSpans } from '../span.ts';
import type { SpanGuard } from './span-step.ts';

const LETTER = '[\\p{L}\\p{M}\\p{N}]';
/** Scripts that put no space between words, or none before a word's endings. */
const UNSPACED =
  '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ー]';
const IN_WORD = `(?!${UNSPACED})${LETTER}`;

/** A whole word or phrase. `c` is not found in `c++`, and a final `*` stands for any ending. */
function patternOf(topic: string): RegExp {
  const words = new Folded(topic).text.trim();
  const start = new RegExp(`^${IN_WORD}`, 'u').test(words) ? `(?<!${IN_WORD})` : '';
  const end = new RegExp(`${IN_WORD}$`, 'u').test(words) ? `(?!${IN_WORD}|\\+\\+|#(?!${LETTER}))` : '';
  const body = words
    .split(/[\s-]+/)
    .map(escapeRegex)
    .join('[\\s_-]+');
  return new RegExp(start + body + (topic.endsWith('*') ? `${LETTER}{0,40}` : end), 'gu');
}

export function topicsGuard(topics: string[]): SpanGuard {
  const patterns = topics.map((topic) => ({ ruleId: `topic.${topic}`, pattern: patternOf(topic) }));
  return {
    find(text) {
      const folded = new Folded(text);
      return mergeSpans(
        patterns.flatMap(({ ruleId, pattern }) =>
          Array.from(folded.text.matchAll(pattern), ({ 0: found, index }) => ({
            ruleId,
            ...folded.original(index, index + found.length),
          })),
        ),
      );
    },
    describe: (topic) => `the denied topic "${topic}"`,
  };
}
