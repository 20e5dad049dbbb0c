import type { Edit } from '../service/types.ts';
import { type Child, h } from '../ui/dom.ts';
import { count, shorten } from '../ui/format.ts';
import { lineDiff, patchLines } from './line-diff.ts';
import { cutNotice, linesBlock, textBlock } from './text-block.ts';

const OF_AN_EDIT = /^(?:old|new|content|file_?(?:text|path)|path|patch|input|diff|edits)/i;
const TELLING = ['command', 'cmd', 'sql', 'query', 'url', 'file_path', 'path', 'pattern'];

const textOf = (value: unknown, indent?: number): string =>
  typeof value === 'string' ? value : (JSON.stringify(value, null, indent) ?? '');

const entriesOf = (args: unknown): [string, unknown][] =>
  typeof args === 'object' && args !== null ? Object.entries(args) : args === undefined ? [] : [['args', args]];

/** One line that tells a call from others in a list. */
export function gist(args: unknown): string {
  const entries = new Map(entriesOf(args));
  const name = TELLING.find((candidate) => entries.has(candidate));
  return entries.size === 0 ? '' : shorten(textOf(name ? entries.get(name) : args), 160);
}

/** Every argument. One is left out only if a diff shows all of it, so that a decoy cannot stand in for it. */
export function argumentList(args: unknown, edits: Edit[] = []): Child {
  const inDiffs = new Set<unknown>(edits.flatMap((edit) => Object.values(edit)));
  const isInDiffs = (value: unknown): boolean =>
    typeof value === 'object' && value !== null ? Object.values(value).every(isInDiffs) : inDiffs.has(value);
  const shown = entriesOf(args).filter(
    ([name, value]) => !(edits.length > 0 && OF_AN_EDIT.test(name) && isInDiffs(value)),
  );
  return [
    shown.length > 0 &&
      h(
        'dl.arguments',
        shown.map(([name, value]) => [h('dt', name), h('dd', textBlock(textOf(value, 2)))]),
      ),
    shown.length + edits.length === 0 && h('p.muted', 'It has no arguments.'),
    edits.map(diff),
    cutNotice(args),
  ];
}

function diff({ path, before, after = '', patch }: Edit): HTMLElement {
  const lines = patch === undefined ? lineDiff(before ?? '', after) : patchLines(patch);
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
      h('span.toned', { 'data-tone': 'allow' }, `+${added}`),
      !isWhole && h('span.toned', { 'data-tone': 'deny' }, `−${removed}`),
    ),
    linesBlock(lines),
  );
}
