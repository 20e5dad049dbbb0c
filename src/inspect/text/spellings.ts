/** The ways that a known secret may be written. */
import { isPlaceholder } from './secret-values.ts';

/** A shorter value would match ordinary words. */
export const SHORTEST_KNOWN_SECRET = 8;
const SHORTEST_ENCODED = 16;

export function spellings(value: string): string[] {
  const inUrl = encodeURIComponent(value.replace(/\p{Surrogate}/gu, ''));
  const all = [value, value.trim(), JSON.stringify(value).slice(1, -1), inUrl];
  if (value.length >= SHORTEST_ENCODED && !isPlaceholder(value)) all.push(...encodings(value));
  return [...new Set(all)].filter(({ length }) => length >= SHORTEST_KNOWN_SECRET);
}

function encodings(value: string): string[] {
  const bytes = Buffer.from(value);
  // Base64 differs with the number of bytes before the value. The characters that it shares with them are left out.
  const inBase64 = [0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString('base64')
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
  const asTheProgramWrapsIt = (inBase64[0] ?? '').replace(/.{76}(?=.)/g, '$&\n');
  return [...inBase64, asTheProgramWrapsIt, bytes.toString('hex')];
}
