import fc from 'fast-check';
import { expect, it } from 'vitest';
import { folded, lineDiff, patchLines } from './line-diff.ts';

const someLines = fc.array(fc.constantFrom('a', 'b', 'c', '', ' a'), { maxLength: 8 });
const without = (lines, change) => lines.flatMap((line) => (line.change === change ? [] : line.text)).join('\n');
const saved = (lines) => lines.map((line) => `${line}\n`).join('');

function mostInCommon(a, b) {
  if (a.length === 0 || b.length === 0) return 0;
  if (a[0] === b[0]) return 1 + mostInCommon(a.slice(1), b.slice(1));
  return Math.max(mostInCommon(a.slice(1), b), mostInCommon(a, b.slice(1)));
}

it('holds both texts whole, and keeps as many lines as can be kept', () => {
  fc.assert(
    fc.property(someLines, someLines, (before, after) => {
      const lines = lineDiff(saved(before), saved(after));
      expect([without(lines, 'added'), without(lines, 'removed')]).toEqual([before.join('\n'), after.join('\n')]);
      expect(lines.filter(({ change }) => !change)).toHaveLength(mostInCommon(before, after));
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('shows a last line break that only one side has', () => {
  expect(lineDiff('a', 'a\n')).toEqual([{ text: 'a' }, { change: 'added', text: '' }]);
});

it('folds no changed line, and loses none', () => {
  const line = fc.record({ change: fc.constantFrom('added', ...Array(9).fill(undefined)), text: fc.string() });
  fc.assert(
    fc.property(fc.array(line, { size: 'medium' }), (lines) => {
      const parts = folded(lines);
      expect(parts.flat()).toEqual(lines);
      expect(
        parts
          .filter(Array.isArray)
          .flat()
          .filter(({ change }) => change),
      ).toEqual([]);
    }),
    { seed: 1 },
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
