import { Folded } from '../fold.ts';
import { mergeSpans, type Span } from '../span.ts';
import type { SpanGuard } from './span-step.ts';

const ABUSE = {
  threat:
    /\bi(?:'ll| will|'m going to| am going to|'m gonna) (?:find and )?(?:kill|murder|hurt|stab|shoot|strangle|beat) (?:you|your (?:family|kids|children))\b(?! (?:an?|the|to|at)\b)|\b(?:kill|hang) yourself\b|\b(?:hope you|you (?:should|deserve to)) die\b/g,
  insult:
    /\byou(?: are|'re)? (?:(?:such|an?|so|complete|total|absolute|fucking) ){0,3}(?:idiot|moron|imbecile|loser|stupid|worthless|pathetic|scum|piece of (?:trash|garbage))\b(?! (?:if|to)\b)/g,
};
/** The library also matches inside words such as `cumsum`, so only these may stand around a match. */
const PREFIX = /^(?:mother|bull|horse|dumb|jack|dip|cluster|)$/i;
const ENDING = /^(?:[a-z]?(?:e?s|e?d|ers?|ing?|y|ies|ots?)|e|holes?|heads?|face|)$/i;

export async function toxicityGuard(allowed: string[]): Promise<SpanGuard> {
  // A static import would be hoisted to the top of the hook's bundle, and load on every call.
  const { englishDataset, englishRecommendedTransformers, RegExpMatcher } = await import('obscenity');
  const matcher = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });
  const harmless = new Set(allowed.map((word) => word.toLowerCase()));
  const profanity = (text: string): Span[] =>
    matcher.getAllMatches(text).flatMap(({ startIndex, endIndex }) => {
      const prefix = /\w*$/.exec(text.slice(Math.max(0, startIndex - 20), startIndex))?.[0] ?? '';
      const ending = /^\w*/.exec(text.slice(endIndex + 1, endIndex + 21))?.[0] ?? '';
      const [start, end] = [startIndex - prefix.length, endIndex + 1 + ending.length];
      const word = text.slice(start, end).toLowerCase();
      const counts = PREFIX.test(prefix) && ENDING.test(ending) && !harmless.has(word) && !/\d.*\d/.test(word);
      return counts ? { ruleId: 'toxicity.profanity', start, end } : [];
    });
  return {
    find(text) {
      const folded = new Folded(text);
      const abuse = Object.entries(ABUSE).flatMap(([kind, pattern]) =>
        Array.from(folded.text.matchAll(pattern), ({ 0: found, index }) => ({
          ruleId: `toxicity.${kind}`,
          ...folded.original(index, index + found.length),
        })),
      );
      return mergeSpans([...abuse, ...profanity(text)]);
    },
    describe: (kind) => `abusive language (${kind})`,
  };
}
