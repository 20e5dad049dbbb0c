import fc from 'fast-check';
import { expect, it } from 'vitest';
import { lineDiff, patchLines } from './line-diff.ts';

const text = fc.array(fc.constantFrom('a', 'b', 'c', '', ' a'), { maxLength: 8 }).map((lines) => lines.join('\n'));
const without = (lines, change) => lines.flatMap((line) => (line.change === change ? [] : line.text)).join('\n');
const linesOf = (whole) => (whole === '' ? [] : whole.split('\n'));

function mostInCommon(a, b) {
  if (a.length === 0 || b.length === 0) return 0;
  if (a[0] === b[0]) return 1 + mostInCommon(a.slice(1), b.slice(1));
  return Math.max(mostInCommon(a.slice(1), b), mostInCommon(a, b.slice(1)));
}

it('holds both texts whole, and keeps as many lines as can be kept', () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      const lines = lineDiff(before, after);
      expect([without(lines, 'added'), without(lines, 'removed')]).toEqual([before, after]);
      expect(lines.filter(({ change }) => !change)).toHaveLength(mostInCommon(linesOf(before), linesOf(after)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('holds both texts whole when they are too long to align', () => {
  const [before, after] = [2, 3].map((step) => Array.from({ length: 5000 }, (_, n) => n * step).join('\n'));
  const lines = lineDiff(before, after);
  expect([without(lines, 'added'), without(lines, 'removed')]).toEqual([before, after]);
});

it('colours a patch, and drops none of its text', () => {
  const patch = '*** Begin Patch\n@@ a\n kept\n-old\n+new';
  expect(patchLines(patch).map(({ change }) => change)).toEqual(['note', 'note', undefined, 'removed', 'added']);
  expect(without(patchLines(patch), 'none')).toBe(patch);
});
