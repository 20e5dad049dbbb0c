import { linkTo, type Query } from '../address.ts';
import type { AuditSummary, DecisionCounts } from '../service/types.ts';
import { type Child, h } from '../ui/dom.ts';
import { count } from '../ui/format.ts';
import { countsInWords, DECISION_NAMES, DECISIONS, meter, totalOf } from '../ui/parts.ts';
import { chart } from './chart.ts';

const RULES_AT_FIRST = 6;

export function auditSummary(summary: AuditSummary, query: Query): Child {
  if (totalOf(summary.totals) === 0) return undefined;
  const zoom = (since: string, until: string): string => linkTo('audit', { ...query, range: undefined, since, until });
  return h(
    'div.summary',
    h('section.card.stack', h('h2', 'Decisions over time'), totals(summary.totals, query), chart(summary, zoom)),
    h(
      'section.card.stack',
      { 'aria-label': 'Noisiest rules' },
      h('h2', 'Noisiest rules'),
      noisiest(summary.rules, query),
    ),
  );
}

export const totals = (counts: DecisionCounts, query: Query): HTMLElement =>
  h(
    'div.totals',
    DECISIONS.map((decision) =>
      h(
        'a',
        { href: linkTo('audit', { ...query, decision }), 'data-tone': decision },
        h('strong', count(counts[decision])),
        ' ',
        h('span', DECISION_NAMES[decision]),
      ),
    ),
  );

function noisiest(rules: AuditSummary['rules'], query: Query): Child {
  if (rules.length === 0) return h('p.muted', 'No rule objected to these calls.');
  const items = rules.map((rule) =>
    h(
      'li',
      h(
        'a',
        { href: linkTo('audit', { ...query, rule: rule.ruleId }), title: countsInWords(rule) },
        h('code', rule.ruleId),
        ' ',
        h('span', count(rule.calls)),
        meter(rule, rules[0]?.calls),
      ),
    ),
  );
  const rest = items.slice(RULES_AT_FIRST);
  return [
    h('ul.rules', items.slice(0, RULES_AT_FIRST)),
    rest.length > 0 && h('details', h('summary', `${rest.length} more`), h('ul.rules', rest)),
  ];
}
