export interface Line {
  change?: 'added' | 'removed' | 'note';
  text: string;
}

/** Past this many pairs of lines, the middle is shown as all removed and all added. */
const MOST_PAIRS = 1_000_000;

const CONTEXT_LINES = 3;
const SHORTEST_FOLD = 4;

const linesOf = (text: string): string[] => (text === '' ? [] : text.split('\n'));
const kept = (text: string): Line => ({ text });
const added = (text: string): Line => ({ change: 'added', text });
const removed = (text: string): Line => ({ change: 'removed', text });

export function lineDiff(beforeText: string, afterText: string): Line[] {
  const [before, after] = [linesOf(beforeText), linesOf(afterText)];
  // A last line break begins no line, unless only one side has it.
  if ([before, after].every((lines) => !lines.at(-1))) for (const lines of [before, after]) lines.pop();
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [
    ...before.slice(0, head).map(kept),
    ...aligned(before.slice(head, before.length - tail), after.slice(head, after.length - tail)),
    ...before.slice(before.length - tail).map(kept),
  ];
}

/** By the longest common subsequence. */
function aligned(before: string[], after: string[]): Line[] {
  if (before.length * after.length > MOST_PAIRS) return [...before.map(removed), ...after.map(added)];
  const width = after.length + 1;
  const lengths = new Uint16Array((before.length + 1) * width);
  const common = (i: number, j: number): number => lengths[i * width + j] ?? 0;
  for (let i = before.length - 1; i >= 0; i--)
    for (let j = after.length - 1; j >= 0; j--)
      lengths[i * width + j] =
        before[i] === after[j] ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));

  const lines: Line[] = [];
  let j = 0;
  for (const [i, text] of before.entries()) {
    while (j < after.length && text !== after[j] && common(i, j + 1) > common(i + 1, j))
      lines.push(added(after[j++] ?? ''));
    const isKept = text === after[j];
    lines.push(isKept ? kept(text) : removed(text));
    if (isKept) j++;
  }
  return [...lines, ...after.slice(j).map(added)];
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
