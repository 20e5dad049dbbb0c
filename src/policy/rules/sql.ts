import type { Rule } from './rule.ts';

export const SQL_RULES: Rule[] = [
  {
    id: 'sql.uninspected',
    summary: 'Run SQL, which is not inspected',
    decisions: ['review', 'review', 'deny'],
    hint: 'Let a person read the statement.',
    onEffect: (effect) =>
      effect.kind === 'sql' && !effect.inspected
        ? `run SQL that is not inspected: ${effect.path ?? effect.text.trim()}`
        : undefined,
    examples: { match: ['psql -c "DROP TABLE orders"'], noMatch: ['echo "DROP TABLE orders"'] },
  },
];
