import { goTo, linkTo, type Query } from '../address.ts';
import type { SessionSummary } from '../service/types.ts';
import { type Child, h } from '../ui/dom.ts';
import { count, duration, secondsBetween } from '../ui/format.ts';
import { field, form, input } from '../ui/forms.ts';
import { countsInWords, empty, heading, meter, table, time } from '../ui/parts.ts';
import { Region } from '../ui/region.ts';
import type { Context, View } from './view.ts';

const AT_FIRST = 50;
const MOST = 1000;

export function runsView(context: Context): View {
  const region = new Region(context);
  const user = input('user', { 'data-search': true });
  const filter = form(
    'row',
    () => goTo('runs', { user: user.value.trim() }),
    field('User', user),
    h('button', 'Apply'),
  );
  return {
    element: h('div.stack', heading('Runs', 'Each agent session, most recently active first.', filter), region.element),
    show({ query }) {
      user.value = query.user ?? '';
      const asked = { user: query.user, limit: String(query.more ? MOST : AT_FIRST) };
      return region.load(async (signal) => {
        const { sessions } = await context.client.get<{ sessions: SessionSummary[] }>('audit/sessions', asked, signal);
        return h('section.card.flush', sessions.length > 0 ? runTable(sessions, query) : noRuns(query));
      });
    },
  };
}

function runTable(runs: SessionSummary[], query: Query): Child {
  const rows = runs.map((run) => [
    h('a', { href: linkTo('run', { session: run.session, user: run.user }), 'data-item': true }, run.session),
    run.user,
    run.door,
    time(run.last),
    duration(secondsBetween(run.first, run.last)),
    [meter(run), h('span.muted', countsInWords(run))],
  ]);
  const footer = query.more
    ? runs.length === MOST && h('span.muted', `These are the latest ${count(MOST)}. Find older runs in the audit.`)
    : runs.length === AT_FIRST && h('a.button', { href: linkTo('runs', { ...query, more: '1' }) }, 'Show more');
  return [
    table('Runs', ['Run', 'User', 'Door', 'Last call', 'Lasted', 'Calls'], rows),
    footer && h('div.pager', footer),
  ];
}

const noRuns = ({ user }: Query): HTMLElement =>
  user
    ? empty('search', 'This user has no runs', 'The name must match in full.', h('a', { href: '#/runs' }, 'Show all'))
    : empty('runs', 'No runs yet', 'Calls that share a session make a run, which you can follow here step by step.');
