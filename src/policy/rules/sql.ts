import type { Rule } from './rule.ts';

export const SQL_RULES: Rule[] = [
  {
    id: 'sql.uninspected',
    summary: 'Run SQL from a file that is missing, secret or too large to read',
    decisions: ['review', 'review', 'deny'],
    floor: 'review',
    hint: 'Give the statements in the command itself.',
    onEffect: (effect) =>
      effect.kind === 'sql' && !effect.inspected
        ? `run SQL that could not be read${effect.path ? `: ${effect.path}` : ''}`
        : undefined,
    examples: { match: ['psql -f missing.sql'], noMatch: ['psql -c "SELECT count(*) FROM orders"'] },
  },
];
