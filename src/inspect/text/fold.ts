/** Each letter, and the Cyrillic, Greek, Armenian, Cherokee and phonetic letters that pass for it. */
const LOOK_ALIKES =
  'aаɑαᴀΑᎪ bвьʙΒᏴƅ cсϲςᴄᏟ dԁᴅᎠđ eеєεᴇΕᎬɛ fꜰƒ gɡɢցԍᏀ hһнʜΗհᎻħ iіıιɪΙɩӏᎥ jјϳᴊȷᎫ kкκᴋΚᏦ lʟłᏞƖ mмᴍΜᎷ nпɴΝηոռ ' +
  'oоοᴏΟօøσ pрρᴘΡᏢ qԛզǫ rгʀᎡ sѕꜱᏚ tтτᴛΤᎢ uυμᴜս vνѵᴠᏙ wԝѡωᴡᎳɯ xхχΧ yуүγʏΥ zᴢΖᏃ \'‘’ʼ "“”„«» -‐‑‒–—− |│';
/** What takes no room: format and control characters, accents, variation selectors and fillers. */
const UNSEEN =
  /[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}]|[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff]/gu;
const ENTITIES: Record<string, string> = {
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  nbsp: ' ',
  amp: '&',
  shy: '',
  zwj: '',
  zwnj: '',
};
/** Runs of characters that are not plain, escapes of JSON, HTML and URLs, and Markdown's emphasis. */
const FOLDED =
  /[^\t-\r -~]{1,256}[\udc00-\udfff]?|\\(?:u[\da-fA-F]{4}|[nrt"])|&(?:#\d{2,7}|#x[\da-fA-F]{2,6}|lt|gt|quot|apos|nbsp|amp|shy|zwn?j);|%20|\*+|\b_+|_\b/g;
const MOST_REMEMBERED = 20_000;

let folds: Map<string, string> | undefined;

function foldChar(char: string): string {
  folds ??= new Map(LOOK_ALIKES.split(' ').flatMap(([plain = '', ...alikes]) => alikes.map((alike) => [alike, plain])));
  let folded = folds.get(char);
  if (folded === undefined) {
    folded = foldNew(char, folds);
    if (folds.size < MOST_REMEMBERED) folds.set(char, folded);
  }
  return folded;
}

function foldNew(char: string, known: Map<string, string>): string {
  const code = char.codePointAt(0) ?? 0;
  if (code >= 0xe0020 && code <= 0xe007e) return String.fromCharCode(code - 0xe0000);
  // Letters in filled circles and squares, and those that make flags.
  for (const first of [0x1f150, 0x1f170, 0x1f1e6])
    if (code >= first && code < first + 26) return String.fromCharCode(97 + code - first);
  if (code === 0x85 || code === 0x2028 || code === 0x2029) return '\n';
  if (code >= 0xac00 && code <= 0xd7a3) return char;
  const parts = [...char.normalize('NFKD').replace(UNSEEN, '')];
  const plain = parts.map((part) => known.get(part) ?? known.get(part.toLowerCase()) ?? part.toLowerCase());
  return plain.length > 4 ? char : plain.join('');
}

function foldEscape(written: string): string {
  if (/^[*_]/.test(written)) return '';
  const code = /^(?:\\u|&#x|%)(\w+)|^&#(\d+)/.exec(written);
  if (!code) return ENTITIES[written.slice(1, -1)] ?? (written === '\\"' ? '"' : written === '\\t' ? ' ' : '\n');
  const point = code[1] ? Number.parseInt(code[1], 16) : Number(code[2]);
  if (point > 0x10ffff) return '';
  return point > 8 && point < 127 ? String.fromCharCode(point) : foldChar(String.fromCodePoint(point));
}

/** Text as a reader takes it: lower case, with look-alikes made plain, escapes read and invisible characters gone. */
export class Folded {
  readonly text: string;
  /** For each piece whose length changed: where it starts and ends here, then in the original. */
  #shifts = new Int32Array(0);
  #count = 0;

  constructor(original: string) {
    let gained = 0;
    const put = (at: number, length: number, folded: string): string => {
      if (folded.length !== length) this.#noteShift(at + gained, folded.length, at, length);
      gained += folded.length - length;
      return folded;
    };
    this.text = original
      .replace(FOLDED, (found: string, index: number) => {
        if (/^[ -~]/.test(found)) return put(index, found.length, foldEscape(found));
        let folded = '';
        let at = index;
        for (const char of found) {
          folded += put(at, char.length, foldChar(char));
          at += char.length;
        }
        return folded;
      })
      .toLowerCase();
  }

  #noteShift(here: number, foldedLength: number, there: number, length: number): void {
    const at = this.#count++ * 4;
    if (at === this.#shifts.length) {
      const larger = new Int32Array(at * 2 + 16);
      larger.set(this.#shifts);
      this.#shifts = larger;
    }
    this.#shifts[at] = here;
    this.#shifts[at + 1] = here + foldedLength;
    this.#shifts[at + 2] = there;
    this.#shifts[at + 3] = there + length;
  }

  /** The range of the original that gave this range. */
  original(start: number, end: number): { start: number; end: number } {
    return { start: this.#source(start)[0], end: this.#source(end - 1)[1] };
  }

  #source(index: number): [number, number] {
    let [low, high] = [0, this.#count];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#shifts[middle * 4] ?? 0) <= index) low = middle + 1;
      else high = middle;
    }
    const [, end = 0, from = 0, to = 0] = low === 0 ? [] : this.#shifts.subarray(low * 4 - 4, low * 4);
    return index < end ? [from, to] : [index - end + to, index - end + to + 1];
  }
}

/** Folds the letters of a pattern, leaving its syntax alone. */
export function foldLetters(pattern: string): string {
  return pattern.replace(/[^\x00-\x7f]/gu, foldChar);
}
