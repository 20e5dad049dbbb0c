/** Words and their ranking. `Intl` is not used, since its answers vary with the locale and the build of Node. */
import { Folded } from '../inspect/text/fold.ts';

const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]';
const TERM = new RegExp(`${UNSPACED}|(?:(?!${UNSPACED})[\\p{L}\\p{M}\\p{N}]){1,100}`, 'gu');
/** Okapi BM25's usual constants. */
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** Takes the commonest English endings off, so that "refunds" finds "refunded". */
function stem(word: string): string {
  const singular = word.replace(/(?<=..)ies$/, 'y').replace(/(?<=..[^su])s$/, '');
  return singular.replace(/(?<=...)(?:ing|ed|e)$/, '').replace(/(?<=..)([a-z])\1$/, '$1');
}

/** Whatever their case, accents and width. Scripts with no spaces give a term for each character. */
function termsIn(text: string): string[] {
  return (new Folded(text.toLowerCase()).text.match(TERM) ?? []).map(stem);
}

/** Ranks items by BM25. Those that tie stay in the order given. */
export class WordIndex<Item> {
  readonly #items: Item[];
  readonly #lengths: number[] = [];
  /** For each term, pairs of an item's place and how often it has the term. */
  readonly #postings = new Map<string, number[]>();

  constructor(items: Item[], textOf: (item: Item) => string) {
    this.#items = items;
    for (const [place, item] of items.entries()) {
      const terms = termsIn(textOf(item));
      this.#lengths.push(terms.length);
      for (const term of terms) {
        const pairs = this.#postings.get(term);
        if (!pairs) this.#postings.set(term, [place, 1]);
        else if (pairs.at(-2) === place) pairs.push((pairs.pop() ?? 0) + 1);
        else pairs.push(place, 1);
      }
    }
  }

  search(query: string): Item[] {
    const total = this.#items.length;
    const average = this.#lengths.reduce((sum, length) => sum + length, 0) / total;
    const scores = new Map<number, number>();
    for (const term of new Set(termsIn(query))) {
      const pairs = this.#postings.get(term) ?? [];
      const rarity = Math.log((total + 1) / (pairs.length / 2 + 0.5));
      for (let at = 0; at < pairs.length; at += 2) {
        const [place = 0, count = 0] = [pairs[at], pairs[at + 1]];
        const length = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * (this.#lengths[place] ?? 0)) / average;
        scores.set(place, (scores.get(place) ?? 0) + (rarity * count) / (count + SATURATION * length));
      }
    }
    return [...scores].sort(([a, low], [b, high]) => high - low || a - b).map(([place]) => this.#items[place] as Item);
  }
}
