/** A set from a list of names separated by white space. */
export function names(list: string): Set<string> {
  return new Set(list.split(/\s+/).filter(Boolean));
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…`;
}

const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** Spells out control and direction characters, so that an agent's text cannot redraw a terminal or a prompt. */
export function printable(text: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(UNPRINTABLE, (char) =>
    char === '\n' ? '\\n' : char === '\t' ? '\\t' : char.split('').map(escaped).join(''),
  );
}

/** Decodes a file as editors save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Buffer): string {
  const bigEndian = (bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && Boolean(bytes[1]));
  const littleEndian = (bytes[0] === 0xff && bytes[1] === 0xfe) || (Boolean(bytes[0]) && bytes[1] === 0);
  const wide = bytes.length % 2 === 0 && (bigEndian || littleEndian);
  const text = wide ? (bigEndian ? Buffer.from(bytes).swap16() : bytes).toString('utf16le') : bytes.toString('utf8');
  return text.replace(/^\ufeff/, '');
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return value !== null && typeof value === 'object' && !Array.isArray(value);
}

/** Quotes one word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The words of a name in snake, kebab or camel case, in lower case. */
export function wordsInName(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/);
}

/** Where the string that opens at `start` ends, in valid JSON. */
export function endOfJsonString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); ; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
