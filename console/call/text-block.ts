import { type Child, h } from '../ui/dom.ts';
import { plural } from '../ui/format.ts';
import { notice } from '../ui/parts.ts';
import type { Line } from './line-diff.ts';

const LINES_AT_FIRST = 40;
const TAGS = { added: 'ins', removed: 'del', note: 'b', kept: 'span' } as const;

/** In a block a tab is indentation, and needs no spelling out. */
const withTabs = (text: string): Child => text.split('\t').map((part, index) => [index > 0 && new Text('\t'), part]);

const lineOf = ({ change, text }: Line): HTMLElement => h(`${TAGS[change ?? 'kept']}.line`, withTabs(text));

/** Lines wrap and the block never scrolls, so nothing is out of sight without a button that says so. */
export function linesBlock(lines: Line[]): HTMLElement {
  const block = h('div.code', { tabindex: -1 }, lines.slice(0, LINES_AT_FIRST).map(lineOf));
  const rest = lines.slice(LINES_AT_FIRST);
  const showRest = (): void => {
    more.remove();
    for (const line of rest) block.append(lineOf(line));
    block.focus({ preventScroll: true });
  };
  const more = h('button.more', { type: 'button', onclick: showRest }, `Show ${plural(rest.length, 'more line')}`);
  if (rest.length > 0) block.append(more);
  return block;
}

export const textBlock = (text: string): HTMLElement => linesBlock(text.split('\n').map((line) => ({ text: line })));

/** The service ends a text that it cut with an ellipsis. */
export function cutNotice(args: unknown): Child {
  const isCut = (value: unknown): boolean =>
    typeof value === 'string' ? value.length > 200 && value.endsWith('…') : Object.values(Object(value)).some(isCut);
  return (
    isCut(args) && notice('review', 'A text that ends in … was too long to keep. The call has more than is shown.')
  );
}
