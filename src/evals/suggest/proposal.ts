import { digestOf } from '../../core/digest.ts';
import type { UserRule } from '../../policy/document.ts';
import type { Suggestion } from './api.ts';
import { commonCondition } from './arguments.ts';
import { type Needs, plainStart } from './needs.ts';

export type Change = Pick<Suggestion, 'rules' | 'programs'>;

/** The narrowest change that covers calls whose needs have one key. */
export function proposalFor([first, ...others]: [Needs, ...Needs[]]): Omit<Suggestion, 'approvals' | 'examples'> {
  const calls = [first, ...others].map(({ loose }) => loose);
  const names = [...new Set(calls.flatMap((leaves) => [...leaves.keys()]))].sort();
  const conditions = names.map((name) => [name, commonCondition(name, calls)] as const);
  const common = Object.fromEntries(conditions.filter(([, condition]) => condition));
  const rules = first.rules.map(({ args: pinned, ...scope }): UserRule => {
    const args = { ...pinned, ...common } as NonNullable<UserRule['when']['args']>;
    const when = Object.keys(args).length > 0 ? { ...scope, args } : scope;
    return { id: idFor(when), decision: 'allow', when };
  });
  const programs = first.programs.map((words, index) => {
    const differs = words.findIndex((word, at) => others.some((other) => other.programs[index]?.[at] !== word));
    return plainStart(differs < 0 ? words : words.slice(0, differs));
  });
  const freeArguments = conditions.flatMap(([name, condition]) => (condition ? [] : name));
  return { lifts: first.lifts, rules, programs: [...new Set(programs)], freeArguments };
}

function idFor(when: UserRule['when']): string {
  const subject = when.host?.[0] ?? when.program?.[0] ?? when.path?.[0]?.split('/').at(-1) ?? when.tool?.[0] ?? '';
  const words = subject.toLowerCase().match(/[a-z\d]{1,20}/g) ?? [];
  return ['allow', ...words.slice(0, 3), digestOf(when).slice(0, 6)].join('-');
}
