import type { CaseResult, Totals } from './api.ts';

export function totalsOf(cases: CaseResult[]): Totals {
  const count = (test: (one: CaseResult) => boolean): number => cases.filter(test).length;
  const passed = count(({ outcome }) => outcome === 'pass');
  return {
    cases: cases.length,
    passed,
    failed: cases.length - passed,
    misses: count(({ outcome }) => outcome === 'miss'),
    shouldStop: count(({ expected }) => expected !== undefined && expected !== 'allow'),
    falseAlarms: count(({ outcome }) => outcome === 'false-alarm'),
    shouldAllow: count(({ expected }) => expected === 'allow'),
  };
}
