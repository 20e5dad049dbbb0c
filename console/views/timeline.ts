import { linkTo } from '../address.ts';
import { aftermath, callLink, decisionBadge } from '../call/status.ts';
import type { AuditSummary, Call, CallPage } from '../service/types.ts';
import { h } from '../ui/dom.ts';
import { dayOf, duration, secondOf, secondsBetween } from '../ui/format.ts';
import { failureSlot } from '../ui/forms.ts';
import { empty, heading, time } from '../ui/parts.ts';
import { Region } from '../ui/region.ts';
import { totals } from './audit-summary.ts';
import type { Context, View } from './view.ts';

const PAGE = '100';
const PAUSE_SECONDS = 300;

export function timelineView(context: Context): View {
  const { client } = context;
  const region = new Region(context);
  const refresh = h('button', { onclick: () => region.reload() }, 'Refresh');
  const noRun = (): HTMLElement =>
    h(
      'div.card',
      empty(
        'search',
        'There is no such run',
        'It may be older than the record keeps.',
        h('a', { href: linkTo('runs') }, 'See all runs'),
      ),
    );
  return {
    element: region.element,
    show: ({ query: { session, user } }) =>
      region.load(async (signal) => {
        if (!session) return noRun();
        const pageAfter = (cursor?: string): Promise<CallPage> =>
          client.get('audit/timeline', { session, user, limit: PAGE, cursor }, signal);
        const [first, summary] = await Promise.all([
          pageAfter(),
          client.get<AuditSummary>('audit/summary', { session, user }, signal),
        ]);
        if (first.calls.length === 0) return noRun();
        return h(
          'div.stack',
          heading(
            ['Run ', h('code', session)],
            user ? `The calls of ${user}, oldest first.` : 'Oldest first.',
            refresh,
          ),
          h('section.card.stack', totals(summary.totals, { session, user, range: 'all' }), steps(first, pageAfter)),
        );
      }),
  };
}

function steps(first: CallPage, pageAfter: (cursor?: string) => Promise<CallPage>): HTMLElement {
  const list = h('ol.timeline', { 'aria-label': 'Timeline' });
  const failure = failureSlot();
  let last: Call | undefined;
  let cursor: string | undefined;
  const showMore = async (): Promise<void> => {
    const shown = list.querySelectorAll('a').length;
    add(await pageAfter(cursor));
    list.querySelectorAll('a')[shown]?.focus();
  };
  const more = h('button', { onclick: () => failure.attempt(showMore) }, 'Show later calls');

  function add({ calls, next }: CallPage): void {
    for (const call of calls) {
      const gap = last ? secondsBetween(last.time, call.time) : 0;
      if (!last || dayOf(last.time) !== dayOf(call.time)) list.append(h('li.gap', h('div.step', dayOf(call.time))));
      else if (gap >= PAUSE_SECONDS) list.append(h('li.gap', h('div.step', `${duration(gap)} later`)));
      list.append(step(call));
      last = call;
    }
    cursor = next;
    more.hidden = next === undefined;
  }
  add(first);
  return h('div.stack', list, failure.element, more);
}

const step = (call: Call): HTMLElement =>
  h(
    'li',
    { 'data-tone': call.decision },
    time(call.time, secondOf),
    h(
      'div.step',
      callLink(call),
      h('p.row', decisionBadge(call), h('span.muted', aftermath(call))),
      call.findings?.map(({ message }) => h('p.muted', message)),
    ),
  );
