/** A stretch of text, by how it must be shown so that it reads as it is. */
export interface Segment {
  kind: 'plain' | 'hidden' | 'rightToLeft' | 'lookalike';
  text: string;
}

/** What draws nothing, looks like a space or moves other text. An emoji's one style selector is harmless. */
const HIDDEN = String.raw`(?! |(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{DI}\u2800\ufffc]`;
const RIGHT_TO_LEFT = String.raw`(?!${HIDDEN})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const FOREIGN = String.raw`[\p{Script=Cyrillic}\p{Script=Greek}]`;
const LOOKALIKE = `(?<=[A-Za-z])${FOREIGN}+|(?<!${FOREIGN})${FOREIGN}+(?=[A-Za-z])`;
const SPECIAL = new RegExp(`((?:${HIDDEN})+)|((?:${RIGHT_TO_LEFT})+)|${LOOKALIKE}`, 'gu');

export function segmentsOf(text: string): Segment[] {
  const segments: Segment[] = [];
  let end = 0;
  for (const { 0: found, 1: hidden, 2: rightToLeft, index } of text.matchAll(SPECIAL)) {
    if (index > end) segments.push({ kind: 'plain', text: text.slice(end, index) });
    segments.push({ kind: hidden ? 'hidden' : rightToLeft ? 'rightToLeft' : 'lookalike', text: found });
    end = index + found.length;
  }
  return end < text.length ? [...segments, { kind: 'plain', text: text.slice(end) }] : segments;
}

const NAMES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

export const codePoints = (text: string): string =>
  [...text]
    .map((char) => NAMES[char] ?? `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`)
    .join(' ');
