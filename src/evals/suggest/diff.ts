import { compareLines } from '../../core/compare-lines.ts';

const CONTEXT = 3;
const MOST_PAIRS = 4_000_000;

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** A diff that `git apply` and `patch -p1` take. `before` is absent for a new file. */
export function unifiedDiff(name: string, before: string | undefined, after: string): string {
  const lines = compareLines(linesOf(before ?? ''), linesOf(after), MOST_PAIRS);
  const isShown = (index: number): boolean =>
    lines.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(([mark]) => mark !== ' ');
  let [diff, oldLine, newLine] = ['', 0, 0];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const shown = isShown(start);
    while (shown && end < lines.length && isShown(end)) end++;
    const hunk = lines.slice(start, end);
    const [removed, added] = ['+', '-'].map((other) => hunk.filter(([mark]) => mark !== other).length) as [
      number,
      number,
    ];
    if (shown) {
      diff += `@@ -${oldLine + Math.min(removed, 1)},${removed} +${newLine + Math.min(added, 1)},${added} @@\n`;
      for (const [mark, text] of hunk)
        diff += mark + (text.endsWith('\n') ? text : `${text}\n\\ No newline at end of file\n`);
    }
    oldLine += removed;
    newLine += added;
  }
  // A tab tells `patch` where a name with spaces ends.
  const path = name.includes(' ') ? `${name}\t` : name;
  return diff && `--- ${before === undefined ? '/dev/null' : `a/${path}`}\n+++ b/${path}\n${diff}`;
}
