import { compareLines } from '../../src/core/compare-lines.ts';

export interface Line {
  change?: 'added' | 'removed' | 'note';
  text: string;
}

const MOST_PAIRS = 1_000_000;
const CONTEXT_LINES = 3;
const SHORTEST_FOLD = 4;

const linesOf = (text: string): string[] => (text === '' ? [] : text.split('\n'));
const kept = (text: string): Line => ({ text });
const added = (text: string): Line => ({ change: 'added', text });
const removed = (text: string): Line => ({ change: 'removed', text });
const BY_MARK = { ' ': kept, '+': added, '-': removed };

export function lineDiff(beforeText: string, afterText: string): Line[] {
  const [before, after] = [linesOf(beforeText), linesOf(afterText)];
  // A last line break begins no line, unless only one side has it.
  if ([before, after].every((lines) => !lines.at(-1))) for (const lines of [before, after]) lines.pop();
  return compareLines(before, after, MOST_PAIRS).map(([mark, text]) => BY_MARK[mark](text));
}

/** Gathers each long run of unchanged lines, but for its edges, into a list of its own. */
export function folded(lines: Line[]): (Line | Line[])[] {
  const runs: Line[][] = [];
  for (const [index, line] of lines.entries()) {
    if (index === 0 || line.change !== lines[index - 1]?.change) runs.push([]);
    runs.at(-1)?.push(line);
  }
  return runs.flatMap((run) => {
    const middle = run.slice(CONTEXT_LINES, -CONTEXT_LINES);
    if (run[0]?.change || middle.length < SHORTEST_FOLD) return run;
    return [...run.slice(0, CONTEXT_LINES), middle, ...run.slice(-CONTEXT_LINES)];
  });
}

/** A diff that the call gave itself. Each line keeps its sign, since the text may be more than a patch. */
export function patchLines(patch: string): Line[] {
  return linesOf(patch).map((text) => {
    if (/^(?:@@|\*\*\* )/.test(text)) return { change: 'note', text };
    return text.startsWith('+') ? added(text) : text.startsWith('-') ? removed(text) : kept(text);
  });
}
