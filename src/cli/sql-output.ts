import { printable } from '../core/text.ts';
import type { SqlResult } from '../tools/sql/answers.ts';
import type { SqlValue } from '../tools/sql/collect.ts';

type Rows = Pick<SqlResult, 'columns' | 'rows'>;

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
/** Where a spreadsheet may see a formula start: at a cell's start or, in some locales, after a semicolon or a tab. */
const FORMULA = /(^|[;\t\r\n])(?=[ "\u00a0\u3000]{0,100}[=+\-@＝＋－＠])/g;
const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/gu;
/** One long value would otherwise pad every row to its width. */
const PADDED_CHARS = 60;

const textOf = (value: SqlValue): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** NULL is an empty field, and the empty string is `""`. */
export function csvLines({ columns, rows }: Rows, forTerminal = false): string[] {
  const field = (value: SqlValue): string => {
    if (value === null) return '';
    const text = forTerminal ? printable(textOf(value)) : textOf(value);
    const safe = NUMBER.test(text) ? text : text.replace(FORMULA, "$1'").replace(/^(?=[\t\r\n]|\s{100})/, "'");
    return /^$|^\s|[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  return [columns.map(({ name }) => name), ...rows].map((row) => row.map(field).join(','));
}

export function tableLines({ columns, rows }: Rows): string[] {
  const cells = [columns.map(({ name }) => name), ...rows].map((row) =>
    row.map((value) => (value === null ? 'NULL' : printable(textOf(value)))),
  );
  const widths = columns.map((_, at) =>
    Math.min(
      PADDED_CHARS,
      cells.reduce((most, row) => Math.max(most, widthOf(row[at] ?? '')), 1),
    ),
  );
  const isNumeric = columns.map((_, at) =>
    rows.every(({ [at]: value = null }) => value === null || NUMBER.test(textOf(value))),
  );
  const line = (row: string[]): string =>
    row
      .map((cell, at) => {
        const padding = ' '.repeat(Math.max(0, (widths[at] ?? 0) - widthOf(cell)));
        return isNumeric[at] ? padding + cell : cell + padding;
      })
      .join('  ')
      .trimEnd();
  return cells
    .toSpliced(
      1,
      0,
      widths.map((width) => '-'.repeat(width)),
    )
    .map(line);
}

const widthOf = (text: string): number => [...text.replace(/\p{Mn}/gu, '').replace(WIDE, '..')].length;
