import type { Rule } from './rule.ts';

export const CODE_RULES: Rule[] = [
  {
    id: 'code.uninspected',
    summary: 'Run inline interpreter code, which is not inspected',
    decisions: ['allow', 'review', 'deny'],
    hint: 'Let a person read the code.',
    onEffect: (effect) =>
      effect.kind === 'code' && !effect.inspected
        ? `run ${effect.language ?? 'some'} code that is not inspected`
        : undefined,
    examples: { match: ['python3 -c "print(1)"'], noMatch: ['python3 --version'] },
  },
];
