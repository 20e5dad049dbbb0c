import type { Decision, DecisionCounts } from '../service/types.ts';
import { type Child, h } from './dom.ts';
import { count, dayAndSecondOf } from './format.ts';
import { type IconName, icon } from './icons.ts';

export const DECISIONS = ['allow', 'review', 'deny'] as const;
export const DECISION_NAMES = { allow: 'Allow', review: 'Review', deny: 'Deny' };

export const totalOf = ({ allow, review, deny }: DecisionCounts): number => allow + review + deny;
export const countsInWords = (counts: DecisionCounts): string =>
  DECISIONS.map((decision) => `${count(counts[decision])} ${decision}`).join(', ');

export const brand = (): HTMLElement => h('div.brand', h('img', { src: 'console/icon.svg', alt: '' }), 'Sallyport');

export const badge = (tone: Decision, label = DECISION_NAMES[tone]): HTMLElement =>
  h('span.badge', { 'data-tone': tone }, icon(tone), label);

export const notice = (tone: Decision, ...text: Child[]): HTMLElement =>
  h('p.notice', { 'data-tone': tone, role: tone === 'deny' ? 'alert' : 'status' }, icon('alert'), h('span', text));

export const heading = (title: Child, about: Child, ...actions: Child[]): HTMLElement =>
  h('div.heading', h('div', h('h1', title), h('p.muted', about)), h('div.row', actions));

export const section = (title: string, ...content: Child[]): HTMLElement => h('section.part', h('h3', title), content);

export const empty = (name: IconName, title: string, text: string, ...more: Child[]): HTMLElement =>
  h('div.empty', icon(name), h('h2', title), h('p.muted', text), more);

export const time = (iso: string, format = dayAndSecondOf): HTMLElement =>
  h('time', { datetime: iso, title: iso }, format(iso));

/** Names and values. One with no value is left out. */
export const facts = (pairs: Record<string, Child>): HTMLElement =>
  h(
    'dl.facts',
    Object.entries(pairs).map(([name, value]) => value && h('div', h('dt', name), h('dd', value))),
  );

/** Shares of `whole`, side by side. The counts stand beside it in words. */
export function meter(counts: DecisionCounts, whole = totalOf(counts)): HTMLElement {
  const shares = DECISIONS.filter((decision) => counts[decision] > 0).map((decision) => {
    const share = h('span', { 'data-tone': decision });
    share.style.setProperty('--share', `${(100 * counts[decision]) / whole}%`);
    return share;
  });
  return h('span.meter', { 'aria-hidden': 'true' }, shares);
}

/** On a phone each row becomes a block, laid out by the table's class. */
export const table = (name: string, columns: string[], rows: Child[][]): HTMLElement =>
  h(
    `table.${name.toLowerCase()}`,
    { 'aria-label': name },
    h(
      'thead',
      h(
        'tr',
        columns.map((column) => h('th', { scope: 'col' }, column)),
      ),
    ),
    h(
      'tbody',
      rows.map((cells) =>
        h(
          'tr',
          cells.map((cell, index) => h('td', { 'data-label': columns[index] }, cell)),
        ),
      ),
    ),
  );
