import type { Edit } from '../service/types.ts';
import { h } from '../ui/dom.ts';
import { count } from '../ui/format.ts';
import { folded, lineDiff, patchLines } from './line-diff.ts';
import { linesBlock } from './text-block.ts';

export function diff({ path, before, after = '', patch }: Edit): HTMLElement {
  // Where only some lines end in CRLF, that may be the change, so each is spelled out.
  const both = `${before ?? ''} ${after}`;
  const isCrlf = both.includes('\r\n') && !/(?<!\r)\n/.test(both);
  const plain = (text = ''): string => (isCrlf ? text.replaceAll('\r\n', '\n') : text);
  const lines = patch === undefined ? lineDiff(plain(before), plain(after)) : patchLines(patch);
  const [added, removed] = ['added', 'removed'].map((kind) =>
    count(lines.filter(({ change }) => change === kind).length),
  );
  const isWhole = patch === undefined && before === undefined;
  return h(
    patch === undefined ? 'figure.diff.signed' : 'figure.diff',
    h(
      'figcaption',
      h('code', path ?? 'Patch'),
      isWhole && h('span.muted', 'new content, in place of any that is there'),
      isCrlf && h('span.muted', 'lines end in CRLF'),
      h('span.toned', { 'data-tone': 'allow' }, `+${added}`),
      !isWhole && h('span.toned', { 'data-tone': 'deny' }, `−${removed}`),
    ),
    linesBlock(patch === undefined ? folded(lines) : lines),
  );
}
