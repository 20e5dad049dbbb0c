import { managesKeys } from '../service/session.ts';
import type { Approval } from '../service/types.ts';
import { fill, h } from '../ui/dom.ts';
import { count, plural } from '../ui/format.ts';
import { empty, heading } from '../ui/parts.ts';
import { RequestCard } from './request-card.ts';
import type { Context, View } from './view.ts';

const SETTLED_KEPT = 8;

export function inboxView(context: Context): View {
  const { pending, me, signal } = context;
  const cards = new Map<string, RequestCard>();
  const settled: RequestCard[] = [];
  const list = h('div.stack');
  const status = h('span', { role: 'status' }, 'Loading…');
  const nothing = h(
    'div.card',
    { hidden: true },
    empty(
      'inbox',
      'Nothing is waiting',
      'When an agent’s call needs a person, it appears here at once.',
      managesKeys(me) && h('a', { href: '#/keys?role=agent' }, 'Make a key for an agent'),
      h('a', { href: '#/playground' }, 'See what would need review'),
    ),
  );

  function onSettled(card: RequestCard): void {
    settled.push(card);
    if (settled.length > SETTLED_KEPT) settled.shift()?.element.remove();
    // Cards have moved, and a click that was meant for one must not land on another.
    for (const other of cards.values()) other.holdBriefly();
    pending.refresh();
  }

  function add(approval: Approval): RequestCard {
    const card = new RequestCard(context, approval, onSettled);
    cards.set(approval.id, card);
    list.append(card.element);
    return card;
  }

  function update(): void {
    const { approvals, total, readAt } = pending;
    if (!approvals) return;
    const waiting = new Set(approvals.map(({ id }) => id));
    for (const approval of approvals)
      (cards.get(approval.id) ?? add(approval)).expireAt(readAt + approval.secondsLeft * 1000);
    for (const [id, card] of cards) {
      if (waiting.has(id)) continue;
      cards.delete(id);
      card.settleAsTold();
    }
    nothing.hidden = total > 0;
    const shown = total > approvals.length ? ` The first ${count(approvals.length)} are shown.` : '';
    const words = total === 0 ? 'No request waits.' : `${plural(total, 'request')} waiting, oldest first.${shown}`;
    if (status.textContent !== words) fill(status, words);
  }

  const clock = setInterval(() => {
    for (const card of cards.values()) card.tick();
  }, 1000);
  signal.addEventListener('abort', () => clearInterval(clock));
  pending.addEventListener('change', update, { signal });
  update();
  const limits = me.role === 'agent' && ' An agent’s key shows its own user’s requests, and cannot answer them.';
  return { element: h('div.stack', heading('Inbox', [status, limits]), list, nothing) };
}
