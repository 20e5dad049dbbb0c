import type { Finding } from '../service/types.ts';
import { h } from '../ui/dom.ts';

export const findingList = (findings: Finding[]): HTMLElement =>
  h(
    'ul.findings',
    findings.map(({ ruleId, decision, message, hint }) =>
      h(
        'li',
        { 'data-tone': decision },
        h('p', message),
        hint && h('p.muted', hint),
        h('p.rule', h('code', ruleId), ` · ${decision}`),
      ),
    ),
  );
