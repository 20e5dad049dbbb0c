import { linkTo, type Query, serviceUrl } from '../address.ts';
import { aftermath, callLink, decisionBadge } from '../call/status.ts';
import type { AuditSummary, Call, CallPage } from '../service/types.ts';
import { type Child, h } from '../ui/dom.ts';
import { empty, heading, table, time } from '../ui/parts.ts';
import { Region } from '../ui/region.ts';
import { apiFilter, auditFilters, isNarrowed } from './audit-filters.ts';
import { auditSummary } from './audit-summary.ts';
import type { Context, View } from './view.ts';

export function auditView(context: Context): View {
  const { client } = context;
  const filters = auditFilters();
  const [summary, calls] = [new Region(context), new Region(context)];
  const refresh = h('button', { onclick: () => Promise.all([calls.reload(), summary.reload()]) }, 'Refresh');
  let summarized: string | undefined;
  return {
    element: h(
      'div.stack',
      heading('Audit', 'Every call that the gate has decided.', refresh),
      filters.element,
      summary.element,
      calls.element,
    ),
    async show({ query: { after, ...query } }) {
      // The cursor of each page so far, so that the way back is in the address too.
      const cursors = after ? after.split('.') : [];
      const isPaging = summarized === linkTo('audit', query);
      summarized = linkTo('audit', query);
      filters.show(query);
      const loaded = calls.load(async (signal) => {
        const page = await client.get<CallPage>('audit/calls', { ...apiFilter(query), cursor: cursors.at(-1) }, signal);
        return h(
          'section.card.flush',
          page.calls.length > 0 ? [callTable(page.calls), pager(query, cursors, page)] : noCalls(query),
        );
      });
      if (isPaging) return loaded.then(() => calls.element.scrollIntoView());
      await summary.load(async (signal) =>
        auditSummary(await client.get<AuditSummary>('audit/summary', apiFilter(query), signal), query),
      );
      await loaded;
    },
  };
}

function callTable(calls: Call[]): HTMLElement {
  const rows = calls.map((call) => [
    time(call.time),
    decisionBadge(call),
    callLink(call),
    [...new Set(call.findings?.map(({ ruleId }) => ruleId))].map((ruleId) => [h('code', ruleId), ' ']),
    call.user,
    aftermath(call),
  ]);
  return table('Calls', ['Time', 'Decision', 'Call', 'Rules', 'User', 'Then'], rows);
}

function pager(query: Query, cursors: string[], { next }: CallPage): Child {
  const link = (label: string, to: string[]): HTMLElement =>
    h('a.button', { href: linkTo('audit', { ...query, after: to.join('.') }) }, label);
  return h(
    'nav.pager',
    { 'aria-label': 'Pages' },
    h('span.muted', `Page ${cursors.length + 1}, newest first`),
    cursors.length > 0 && link('Newer', cursors.slice(0, -1)),
    next && link('Older', [...cursors, next]),
  );
}

function noCalls(query: Query): HTMLElement {
  const isAllTime = apiFilter(query).since === undefined && !query.until;
  if (isAllTime && !isNarrowed(query))
    return empty(
      'chart',
      'Nothing is recorded yet',
      'Give an agent a key, then point it at this service:',
      h('code', `sallyport connect ${serviceUrl()}`),
    );
  const wider = linkTo('audit', { ...(!isAllTime && query), since: undefined, until: undefined, range: 'all' });
  return empty(
    'search',
    isNarrowed(query) ? 'No call matches' : 'No calls in this time',
    isNarrowed(query)
      ? 'A name must match in full. In a tool or a rule, * stands for any text.'
      : 'There may be earlier ones.',
    h('a', { href: wider }, isAllTime ? 'Clear the filters' : 'Search all time'),
  );
}
