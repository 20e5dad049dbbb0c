import type { SqlEffect } from '../../inspect/sql/effects.ts';
import type { Rule } from './rule.ts';

export const SQL_RULES: Rule[] = [
  {
    id: 'sql.refused',
    summary: 'Send a datasource, or a tool that is bound to the SQL gate, what the gate or the model refuses',
    decisions: ['deny', 'deny', 'deny'],
    floor: 'deny',
    hint: 'Send one SELECT that reads only the declared tables and columns.',
    onEffect(effect) {
      const { refusal } = effect as SqlEffect;
      return refusal && `run SQL that is refused (${refusal.rule}): ${refusal.detail} ${refusal.remediation.replace(/\.$/, '')}`;
    },
    examples: {
      match: [{ tool: 'get_rows', args: { query: 'DELETE FROM orders' } }],
      noMatch: [{ tool: 'get_rows', args: { query: 'SELECT id FROM orders' } }],
    },
  },
  {
    id: 'sql.uninspected',
    summary: 'Run SQL from a file that is missing, secret or too large to read',
    decisions: ['review', 'review', 'deny'],
    floor: 'review',
    hint: 'Give the statements in the command itself.',
    onEffect: (effect) =>
      effect.kind === 'sql' && !effect.inspected ? `run SQL that could not be read${effect.path ? `: ${effect.path}` : ''}` : undefined,
    examples: { match: ['psql -f missing.sql'], noMatch: ['psql -c "SELECT count(*) FROM orders"'] },
  },
];
