import { once } from 'node:events';
import { printable } from '../core/text.ts';

const COLORS: Record<string, number> = {
  allow: 32,
  ok: 32,
  review: 33,
  note: 33,
  deny: 31,
  failed: 31,
  dim: 2,
  bold: 1,
};

/** Colours a text by its meaning, on a terminal that wants colour. */
export function paint(style: string, text: string): string {
  const wanted = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return wanted && COLORS[style] ? `\x1b[${COLORS[style]}m${text}\x1b[0m` : text;
}

export function print(line = ''): void {
  process.stdout.write(`${line}\n`);
}

/** Waits for a slow reader, so that a long export does not pile up in memory. */
export async function printPatiently(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
}

export function printJson(value: unknown): void {
  // Within a line, the escapes of `printable` are also JSON's.
  print(JSON.stringify(value, null, 2).split('\n').map(printable).join('\n'));
}

export function warn(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

/** Shows progress on a terminal, in one line that an empty text clears. */
export function progress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}
