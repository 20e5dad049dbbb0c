import { goTo, type Query } from '../address.ts';
import { now } from '../service/clock.ts';
import { h } from '../ui/dom.ts';
import { field, form, input, select } from '../ui/forms.ts';
import { DECISION_NAMES } from '../ui/parts.ts';

type Control = HTMLInputElement | HTMLSelectElement;

const HOUR = 3_600_000;
const DEFAULT_RANGE = '24h';
const HOURS = new Map(Object.entries({ '1h': 1, '24h': 24, '7d': 7 * 24, '30d': 30 * 24 }));
const RANGES = {
  '1h': 'Last hour',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
  all: 'All time',
  custom: 'Custom',
};
const NAMED = ['decision', 'tool', 'rule', 'user', 'session', 'door'] as const;

function rangeOf({ range = '', since, until }: Query): string {
  if (since || until) return 'custom';
  return range === 'all' || HOURS.has(range) ? range : DEFAULT_RANGE;
}

export const isNarrowed = (query: Query): boolean => NAMED.some((name) => query[name]);

/** The address's filters, as the API takes them. */
export function apiFilter(query: Query): Query {
  const hours = HOURS.get(rangeOf(query));
  const since = hours ? new Date(now() - hours * HOUR).toISOString() : query.since;
  return { ...Object.fromEntries(NAMED.map((name) => [name, query[name]])), since, until: query.until };
}

/** A `datetime-local` holds the local time, with no zone. */
function localTime(iso: string | undefined): string {
  const date = new Date(iso ?? '');
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function auditFilters(): { element: HTMLElement; show(query: Query): void } {
  const range = select('range', RANGES);
  const since = input('since', { type: 'datetime-local' });
  const until = input('until', { type: 'datetime-local' });
  const controls = {
    decision: select('decision', { '': 'Any', ...DECISION_NAMES }),
    tool: input('tool', { placeholder: 'mcp__*', 'data-search': true }),
    rule: input('rule', { placeholder: 'git.*' }),
    user: input('user'),
    session: input('session'),
    door: input('door', { placeholder: 'http' }),
  };
  const custom = h('div.custom-range', field('From', since), field('Until', until));
  const clear = h('a', { href: '#/audit' }, 'Clear');

  /** A field loses a name's line breaks, a time's seconds, and which of a repeated hour it is. */
  const given = new Map<Control, { shown: string; exact: string | undefined }>();
  const exactOr = (control: Control, read: (typed: string) => string): string | undefined => {
    const { shown, exact } = given.get(control) ?? {};
    return control.value === shown ? exact : read(control.value);
  };

  function put(control: Control, exact: string | undefined, shown = exact ?? ''): void {
    control.value = shown;
    given.set(control, { shown: control.value, exact: control.value && exact });
  }

  function apply(): void {
    const named = Object.fromEntries(NAMED.map((name) => [name, exactOr(controls[name], (typed) => typed.trim())]));
    const iso = (control: Control): string | undefined =>
      exactOr(control, (typed) => typed && new Date(typed).toISOString());
    if (range.value === 'custom') goTo('audit', { ...named, since: iso(since), until: iso(until) });
    else goTo('audit', { ...named, range: range.value === DEFAULT_RANGE ? undefined : range.value });
  }

  controls.decision.addEventListener('change', apply);
  range.addEventListener('change', () => {
    custom.hidden = range.value !== 'custom';
    if (custom.hidden) apply();
  });
  const element = form(
    'card.filters',
    apply,
    field('Time', range),
    NAMED.map((name) =>
      field(name === 'session' ? 'Run' : name.replace(/^./, (first) => first.toUpperCase()), controls[name]),
    ),
    custom,
    h('div.row', h('button', 'Apply'), clear),
  );
  Object.assign(element, { role: 'search', ariaLabel: 'Filters' });

  function show(query: Query): void {
    for (const name of NAMED) put(controls[name], query[name]);
    range.value = rangeOf(query);
    const start = apiFilter(query).since;
    put(since, start, localTime(start));
    put(until, query.until, localTime(query.until));
    custom.hidden = range.value !== 'custom';
    clear.hidden = !isNarrowed(query) && range.value === DEFAULT_RANGE;
  }
  return { element, show };
}
