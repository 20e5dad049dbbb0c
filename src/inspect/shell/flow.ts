/** How the paths through a script move from one command to the next. */
import { negate } from './conditions.ts';
import type { Scope } from './scope.ts';
import { mergeOutcomes, type Outcome, type State } from './state.ts';
import type { SyntaxNode } from './syntax.ts';

export type Evaluate = (node: SyntaxNode, state: State, scope: Scope) => Outcome[];
export type Step = (state: State) => Outcome[];

/** Takes a step from each outcome that has not jumped, and passes the others by. */
export function advance(outcomes: Outcome[], step: Step, scope: Scope): Outcome[] {
  const [first] = outcomes;
  if (outcomes.length === 1 && first && !first.jump) return mergeOutcomes(step(first.state));
  const taken = outcomes.filter((outcome) => !outcome.jump);
  if (taken.length === 0 && first) judgeUnreached(step, first.state, scope);
  return mergeOutcomes([...outcomes.filter((outcome) => outcome.jump), ...taken.flatMap(({ state }) => step(state))]);
}

/** In the call's own text, a step that no path reaches is judged all the same, so that no mistake can hide it. */
export function judgeUnreached(step: Step, state: State, scope: Scope): void {
  if (!scope.script) step(state);
}

/** Runs `step` after the outcomes with `status`. Returns its results, and the outcomes that skip it. */
export function branch(outcomes: Outcome[], status: 'ok' | 'failed', step: Step, scope: Scope): [Outcome[], Outcome[]] {
  const results: Outcome[] = outcomes.filter((outcome) => outcome.jump);
  const skipped: Outcome[] = [];
  const opposite = negate(status);
  let reached = false;
  for (const outcome of outcomes) {
    if (outcome.jump) continue;
    if (outcome.status !== status) skipped.push({ state: outcome.state, status: opposite });
    if (outcome.status === opposite) continue;
    reached = true;
    results.push(...step(outcome.state));
  }
  if (!reached && outcomes[0]) judgeUnreached(step, outcomes[0].state, scope);
  return [results, skipped];
}
