export type { ReplayOptions, ReplayReport } from './evals/replay/api.ts';
export { replay } from './evals/replay/replay.ts';
export { toBadge } from './evals/reports/badge.ts';
export { toJUnit } from './evals/reports/junit.ts';
export type { SuggestOptions, SuggestReport } from './evals/suggest/api.ts';
export { suggest } from './evals/suggest/suggest.ts';
export type { EvalOptions, EvalReport, Suite } from './evals/suites/api.ts';
export { runEvals } from './evals/suites/run-evals.ts';
