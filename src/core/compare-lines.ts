type Line = [mark: ' ' | '-' | '+', text: string];

/** Past `mostPairs` pairs of lines, the part that differs is shown as replaced whole. */
export function compareLines(a: string[], b: string[], mostPairs: number): Line[] {
  let [head, tail] = [0, 0];
  while (head < a.length && a[head] === b[head]) head++;
  while (tail < Math.min(a.length, b.length) - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const same = (lines: string[]): Line[] => lines.map((text) => [' ', text]);
  const middle = aligned(a.slice(head, a.length - tail), b.slice(head, b.length - tail), mostPairs);
  return [...same(a.slice(0, head)), ...middle, ...same(a.slice(a.length - tail))];
}

/** By the longest common subsequence. */
function aligned(a: string[], b: string[], mostPairs: number): Line[] {
  const width = b.length + 1;
  const isSmall = a.length * b.length <= mostPairs;
  const table = new Uint16Array(isSmall ? (a.length + 1) * width : 0);
  const common = (i: number, j: number): number => table[i * width + j] ?? 0;
  for (let i = a.length - 1; isSmall && i >= 0; i--)
    for (let j = b.length - 1; j >= 0; j--)
      table[i * width + j] = a[i] === b[j] ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));
  const lines: Line[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      lines.push([' ', a[i++] ?? '']);
      j++;
    } else if (i < a.length && (j === b.length || common(i + 1, j) >= common(i, j + 1)))
      lines.push(['-', a[i++] ?? '']);
    else lines.push(['+', b[j++] ?? '']);
  }
  return lines;
}
