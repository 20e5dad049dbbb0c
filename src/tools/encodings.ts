import { isUtf8 } from 'node:buffer';

/** What Windows-1252 has from 0x80 to 0x9f. Some releases of Node decode it as Latin-1, which has controls there. */
const WINDOWS_EXTRAS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';
const SNIFFED_BYTES = 8000;

export function fromWindows1252(latin1: string): string {
  return latin1.replace(/[\x80-\x9f]/g, (char) => WINDOWS_EXTRAS.charAt(char.charCodeAt(0) - 0x80));
}

function toWindows1252(text: string): Buffer | undefined {
  const latin1 = text.replace(/[^\x00-\xff]/g, (char) =>
    WINDOWS_EXTRAS.includes(char) ? String.fromCharCode(0x80 + WINDOWS_EXTRAS.indexOf(char)) : char,
  );
  return /[^\x00-\xff]/.test(latin1) ? undefined : Buffer.from(latin1, 'latin1');
}

export interface Decoded {
  text: string;
  hasMark: boolean;
  /** Writes text as the original was written, if that encoding can hold it. */
  encode(text: string): Buffer | undefined;
}

/** Reads bytes so that writing the text back gives the same bytes. Returns nothing for binary data. */
export function decodeExactly(bytes: Buffer): Decoded | undefined {
  const marked = (all: string, write: (text: string) => Buffer): Decoded | undefined => {
    const mark = all.startsWith('\ufeff') ? '\ufeff' : '';
    if (all.slice(0, SNIFFED_BYTES).includes('\0')) return undefined;
    return { text: all.slice(mark.length), hasMark: mark !== '', encode: (text) => write(mark + text) };
  };
  const order = wideOrder(bytes);
  if (order === 'little') return marked(bytes.toString('utf16le'), (text) => Buffer.from(text, 'utf16le'));
  if (order === 'big')
    return marked(Buffer.from(bytes).swap16().toString('utf16le'), (text) => Buffer.from(text, 'utf16le').swap16());
  if (isUtf8(bytes)) return marked(bytes.toString(), (text) => Buffer.from(text));
  if (bytes.subarray(0, SNIFFED_BYTES).includes(0)) return undefined;
  if (!isMostlyUtf8(bytes))
    return { text: fromWindows1252(bytes.toString('latin1')), hasMark: false, encode: toWindows1252 };
  // A few damaged bytes, as in a log, can be read past but not written back.
  return { text: bytes.toString().replace(/^\ufeff/, ''), hasMark: false, encode: () => undefined };
}

function isMostlyUtf8(bytes: Buffer): boolean {
  const sample = bytes.toString('utf8', 0, 1_000_000).replace(/[\x00-\x7f]+/g, '');
  return sample.replaceAll('\ufffd', '').length * 2 > sample.length;
}

/** UTF-16 has a byte order mark, or else starts with Latin letters, every other byte of which is zero. */
function wideOrder(bytes: Buffer): 'little' | 'big' | undefined {
  const start = bytes.toString('latin1', 0, 16);
  if (bytes.length % 2 === 1) return undefined;
  if (/^\xff\xfe|^(?:[\t-\r -\xff]\0)+$/.test(start)) return 'little';
  return /^\xfe\xff|^(?:\0[\t-\r -\xff])+$/.test(start) ? 'big' : undefined;
}
