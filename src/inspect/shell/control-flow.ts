import { SallyportError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { runCommand } from './command.ts';
import { negate, testExpression, testPattern } from './conditions.ts';
import { withRedirects } from './redirects.ts';
import { capture, type Frame, type Scope } from './scope.ts';
import { either, joinStates, mergeOutcomes, type Outcome, type State, setVariable } from './state.ts';
import { ANY, linesOf } from './symbolic.ts';
import type { AndOr, ArithmeticFor, Case, For, If, Pipeline, Select, Statement, SyntaxNode, While } from './syntax.ts';
import { lookUp } from './variables.ts';
import { evaluateArithmetic, expandString, expandWord } from './words.ts';

type Step = (state: State) => Outcome[];

/** Follows every path through a node without running anything. */
export function evaluate(node: SyntaxNode, state: State, outer: Scope): Outcome[] {
  outer.session.spend();
  if (node.type === 'Command') return runCommand(node, { state, scope: outer }, evaluate);
  const scope = deeper(outer);
  const frame: Frame = { state, scope };
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return runList(node.commands, state, scope);
    case 'AndOr':
      return runAndOr(node, state, scope);
    case 'Pipeline':
      return runPipeline(node, state, scope);
    case 'BraceGroup':
      return evaluate(node.body, state, scope);
    case 'Subshell':
    case 'Coproc':
      evaluate(node.body, state, scope);
      return either(state);
    case 'Redirected':
      return withRedirects(node.redirects, frame, (inner) => evaluate(node.command, frame.state, inner));
    case 'Function':
      return [{ state: { ...state, functions: state.functions.with(node.name.value, node.body) }, status: 'ok' }];
    case 'If':
      return runIf(node, state, scope);
    case 'Case':
      return runCase(node, frame);
    case 'For':
    case 'Select':
      return runFor(node, frame);
    case 'While':
      return runWhile(node, state, scope);
    case 'ArithmeticFor':
      return runCountingLoop(node, frame);
    case 'TestCommand': {
      const status = testExpression(node.expression, frame);
      return [{ state: frame.state, status }];
    }
    case 'ArithmeticCommand':
      evaluateArithmetic(node, node.body, frame);
      return either(frame.state);
    default:
      scope.session.add({ kind: 'opaque', cause: 'syntax', reason: `${node.type} is not understood` });
      return either(state);
  }
}

export function deeper(scope: Scope): Scope {
  // A level that a person would count, such as one `if` or `$(…)`, is up to three nodes.
  if (scope.depth >= 3 * LIMITS.shellNesting) {
    throw new SallyportError('limit', `the command is nested more than ${LIMITS.shellNesting} levels deep`);
  }
  return { ...scope, depth: scope.depth + 1 };
}

/**
 * Takes a step from each outcome that `applies`, and passes the others by. In the call's own text, a step that no path
 * reaches is judged all the same, so that a mistake in following the flow cannot hide a command.
 */
function advance(outcomes: Outcome[], applies: (outcome: Outcome) => boolean, step: Step, scope: Scope): Outcome[] {
  const [first] = outcomes;
  if (outcomes.length === 1 && first && !first.jump && applies(first)) return mergeOutcomes(step(first.state));
  const taken = outcomes.filter((outcome) => !outcome.jump && applies(outcome));
  if (taken.length === 0 && first) judgeUnreached(step, first.state, scope);
  const passed = outcomes.filter((outcome) => !taken.includes(outcome));
  return mergeOutcomes([...passed, ...taken.flatMap(({ state }) => step(state))]);
}

function judgeUnreached(step: Step, state: State, scope: Scope): void {
  if (!scope.script) step(state);
}

/** Splits each outcome of unknown status in two, and keeps those with this status. */
function withStatus(outcomes: Outcome[], status: 'ok' | 'failed'): Outcome[] {
  return outcomes
    .filter((outcome) => !outcome.jump && outcome.status !== negate(status))
    .map(({ state }) => ({ state, status }));
}

/** Runs `step` after the outcomes with `status`. Returns its results, and the outcomes that skip it. */
function branch(outcomes: Outcome[], status: 'ok' | 'failed', step: Step, scope: Scope): [Outcome[], Outcome[]] {
  const taken = withStatus(outcomes, status);
  if (taken.length === 0 && outcomes[0]) judgeUnreached(step, outcomes[0].state, scope);
  const results = [...outcomes.filter((outcome) => outcome.jump), ...taken.flatMap(({ state }) => step(state))];
  return [results, withStatus(outcomes, status === 'ok' ? 'failed' : 'ok')];
}

function runList(statements: readonly Statement[], state: State, scope: Scope): Outcome[] {
  let outcomes: Outcome[] = [{ state, status: 'ok' }];
  for (const statement of statements) {
    outcomes = advance(
      outcomes,
      () => true,
      (before) => runStatement(statement, before, scope),
      scope,
    );
  }
  return outcomes;
}

function runStatement({ command, background }: Statement, state: State, scope: Scope): Outcome[] {
  if (background) {
    evaluate(command, state, { ...scope, concurrent: true });
    return [{ state, status: 'ok' }];
  }
  const outcomes = evaluate(command, state, scope);
  if (!state.exitsOnError || scope.isCondition || command.type !== 'Command') return outcomes;
  return outcomes.map((outcome) =>
    outcome.status === 'failed' && !outcome.jump ? { ...outcome, jump: 'exit' } : outcome,
  );
}

function runAndOr({ commands, operators }: AndOr, state: State, scope: Scope): Outcome[] {
  const condition = { ...scope, isCondition: true };
  let outcomes: Outcome[] = [{ state, status: 'ok' }];
  for (const [index, command] of commands.entries()) {
    const step: Step = (before) => evaluate(command, before, index < operators.length ? condition : scope);
    outcomes = mergeOutcomes(branch(outcomes, operators[index - 1] === '||' ? 'failed' : 'ok', step, scope).flat());
  }
  return outcomes;
}

function runPipeline({ commands, prefixes }: Pipeline, state: State, scope: Scope): Outcome[] {
  const [only] = commands;
  if (only && commands.length === 1) {
    const negated = prefixes.filter((prefix) => prefix.type === 'Negation').length % 2 === 1;
    const outcomes = evaluate(only, state, negated ? { ...scope, isCondition: true } : scope);
    return negated ? outcomes.map((outcome) => ({ ...outcome, status: negate(outcome.status) })) : outcomes;
  }
  let { stdin } = scope;
  for (const [index, command] of commands.entries()) {
    const stage = { ...scope, stdin, concurrent: true };
    if (index === commands.length - 1) evaluate(command, state, stage);
    else stdin = capture(stage, (inner) => evaluate(command, state, inner));
  }
  return either(state);
}

function runIf(node: If, state: State, scope: Scope): Outcome[] {
  const condition = { ...scope, isCondition: true };
  const done: Outcome[] = [];
  let remaining = either(state);
  for (const { clause, then } of [node, ...node.elif]) {
    if (remaining.length === 0 && scope.script) break;
    const reached = remaining.length > 0;
    const tested = (reached ? remaining : either(state)).flatMap((outcome) =>
      evaluate(clause, outcome.state, condition),
    );
    const [results, skipped] = branch(mergeOutcomes(tested), 'ok', (before) => evaluate(then, before, scope), scope);
    if (reached) done.push(...results);
    remaining = reached ? skipped : [];
  }
  const otherwise = node.else;
  if (!otherwise)
    return mergeOutcomes([...done, ...remaining.map((outcome): Outcome => ({ ...outcome, status: 'ok' }))]);
  const step: Step = (before) => evaluate(otherwise, before, scope);
  if (remaining.length === 0) judgeUnreached(step, state, scope);
  return mergeOutcomes([...done, ...remaining.flatMap((outcome) => step(outcome.state))]);
}

function runCase(node: Case, frame: Frame): Outcome[] {
  const value = expandString(node.word, frame);
  const outcomes: Outcome[] = [];
  let settled = false;
  let fallsThrough = false;
  for (const item of node.items) {
    const results = item.pattern.map((word) => testPattern(value, expandString(word, frame, true), frame));
    const step: Step = (before) => evaluate(item.body, before, frame.scope);
    const reached: boolean = fallsThrough || (!settled && results.some((result) => result !== 'failed'));
    if (reached) outcomes.push(...step(frame.state));
    else judgeUnreached(step, frame.state, frame.scope);
    settled ||= results.includes('ok') && item.terminator !== ';;&';
    fallsThrough = reached && item.terminator === ';&';
  }
  return mergeOutcomes(settled ? outcomes : [...outcomes, { state: frame.state, status: 'ok' }]);
}

/** Runs one pass for each step, and sorts out `break` and `continue`. */
function runPasses(steps: Step[], state: State, scope: Scope): Outcome[] {
  const resume = (outcomes: Outcome[], jump: string): Outcome[] =>
    mergeOutcomes(
      outcomes.map((outcome) => (outcome.jump === jump ? { state: outcome.state, status: 'either' } : outcome)),
    );
  let outcomes = either(state);
  for (const step of steps)
    outcomes = resume(
      advance(outcomes, () => true, step, scope),
      'continue',
    );
  return resume(outcomes, 'break');
}

/** Runs a body an unknown number of times: twice as it is, then once more with whatever keeps changing unknown. */
function runRepeatedly(step: Step, state: State, scope: Scope): Outcome[] {
  const all = either(state);
  let current = state;
  for (let pass = 0; pass < 3; pass++) {
    const outcomes = runPasses([step], current, scope);
    all.push(...outcomes);
    const states = outcomes.filter((outcome) => !outcome.jump).map((outcome) => outcome.state);
    if (states.every((after) => after === current)) break;
    current = (pass === 0 ? states : [current, ...states]).reduce(joinStates);
  }
  return mergeOutcomes(all);
}

function runFor(node: For | Select, frame: Frame): Outcome[] {
  const { scope } = frame;
  const items = node.wordlist ? node.wordlist.flatMap((word) => expandWord(word, frame)) : lookUp('@', frame);
  const pass =
    (item: string): Step =>
    (before) =>
      evaluate(node.body, setVariable(before, node.name.value, [item]), scope);
  if (items.length === 0) judgeUnreached(pass(ANY), frame.state, scope);
  return runPasses(items.map(pass), frame.state, scope);
}

function runWhile(node: While, state: State, scope: Scope): Outcome[] {
  const pass =
    (inner: Scope): Step =>
    (before) => {
      const tested = evaluate(node.clause, before, { ...inner, isCondition: true });
      const [results, skipped] = branch(
        tested,
        node.kind === 'while' ? 'ok' : 'failed',
        (next) => evaluate(node.body, next, inner),
        inner,
      );
      return [...results, ...(results.length === 0 ? skipped : [])];
    };
  const lines = readsLines(node) ? linesOf(scope.stdin) : [];
  if (lines.length === 0) return runRepeatedly(pass(scope), state, scope);
  return runPasses(
    lines.map((line) => pass({ ...scope, stdin: line })),
    state,
    scope,
  );
}

function readsLines({ clause }: While): boolean {
  const first = clause.commands[0]?.command;
  const command = first?.type === 'AndOr' ? first.commands[0] : first;
  return command?.type === 'Command' && command.name?.value === 'read';
}

function runCountingLoop(node: ArithmeticFor, frame: Frame): Outcome[] {
  for (const expression of [node.initialize, node.test, node.update]) {
    if (expression) evaluateArithmetic(expression, expression === node.test ? '' : '=', frame);
  }
  return runRepeatedly((before) => evaluate(node.body, before, frame.scope), frame.state, frame.scope);
}
