/** What a policy would have to allow for one reviewed call to pass. */
import { type Effect, isPathEffect, type RunEffect } from '../../core/effect.ts';
import { holdsMask } from '../../inspect/text/masks.ts';
import { parseUrl } from '../../inspect/urls.ts';
import { bindingOf } from '../../policy/bind.ts';
import type { ArgumentCondition, UserRule } from '../../policy/document.ts';
import { yieldsToAllowRules } from '../../policy/evaluate.ts';
import { SERVER_SEPARATOR } from '../../policy/for-server.ts';
import { GrantFinder, materialArguments, type Objection } from '../../policy/grants.ts';
import { BUILT_IN_RULES } from '../../policy/rules/index.ts';
import type { PastCall } from '../replay/past-call.ts';
import type { Rejudged } from '../replay/rejudger.ts';
import { exactly, isCommandList, isSteering, type Leaves, leavesOf } from './arguments.ts';

const LIFTABLE = new Set(BUILT_IN_RULES.filter(yieldsToAllowRules).map(({ id }) => id));
const PLAIN_WORD = /^[\w@%+:./=-]+$/;
const SUBCOMMAND = /^[\w./][\w:./-]*$/;

export interface Needs {
  /** Calls with the same key can share a suggestion. */
  key: string;
  lifts: string[];
  /** The conditions of one rule each. */
  rules: UserRule['when'][];
  /** The words of each unlisted program. */
  programs: string[][];
  /** Arguments that may differ between the calls of one suggestion. */
  loose: Leaves;
}

/** A glob that matches only this text. */
const literal = (text: string): string => text.replace(/[*?[]/g, '[$&]');

/** A string that it returns is the reason why no allow rule may cover this call. */
export function needsOf(past: PastCall, { policy, judgement, verdict }: Rejudged): Needs | string {
  const objecting = [...past.findings, ...verdict.findings].filter(({ decision }) => decision !== 'allow');
  if (verdict.decision === 'deny') return 'The policy denies it now.';
  const firm = objecting.find(({ ruleId }) => !LIFTABLE.has(ruleId));
  if (firm) return `No allow rule lifts ${firm.ruleId}.`;
  const { call, objections } = judgement;
  const finder = new GrantFinder(policy, call, verdict.effects);
  const unknown = objections.find((objection) => !finder.find(objection));
  if (unknown) return `What it does cannot be fully known (${unknown.ruleId}).`;

  // The words of a bound tool's command are held by the rule's `program` or `path`.
  const list = [...leavesOf(past.args)].find(
    ([name, values]) => isCommandList(name, values) && !bindingOf(policy, past.tool)?.args?.[name],
  );
  if (list) return `A rule for the list "${list[0]}" would also allow some of its words without the rest.`;

  const isListing = ({ ruleId }: Objection): boolean => ruleId === 'program.unlisted';
  const isPublicHost = ({ ruleId }: Objection): boolean => ruleId === 'network.unlisted';
  const runs = objections.filter(isListing).map(({ effect }) => effect as RunEffect);
  const lines = runs.map(({ via = [], program, args }) => [...via, program, ...args]);
  // `cargo test` names a job, where `bash -c` or `python` alone would name any.
  const isJob = (words: string[]): boolean =>
    words.length > 1 && words.slice(0, 2).every((word) => SUBCOMMAND.test(word));
  const listsPrograms = objections.every(isListing) && lines.every(isJob);
  const { pinned, loose } = splitArguments(past, policy, objections, objections.every(isPublicHost));
  const tool = [literal(past.server === undefined ? past.tool : `${past.server}${SERVER_SEPARATOR}${past.tool}`)];
  const scopes = listsPrograms ? [] : objections.map(({ effect }) => scopeOf(effect, verdict.effects));
  const rules = [...new Map(scopes.map((scope) => [JSON.stringify(scope), { tool, ...scope, args: pinned }])).values()];
  const programs = listsPrograms ? lines : [];
  const key = JSON.stringify([rules, programs.map((words) => words.slice(0, 2))]);
  if (holdsMask(key)) return 'It holds a secret, which has no place in a policy.';
  if (past.lost.args && /…"/.test(key)) return 'The record holds only its start.';
  if (scopes.some(({ path }) => /[{}]/.test(path?.[0] ?? ''))) return 'No glob names just its path.';
  const lifts = [...new Set(objections.map(({ ruleId }) => ruleId))];
  return { key, lifts, rules, programs, loose: listsPrograms ? new Map() : loose };
}

/** The part of a rule that picks out the effect objected to. With no effect, the rule is about the call. */
function scopeOf(effect: Effect | undefined, effects: Effect[]): UserRule['when'] {
  if (!effect) return {};
  if (isPathEffect(effect) && !effect.remote) {
    const below = effect.pattern === undefined ? '' : `/${effect.pattern}`;
    return { path: [literal(effect.path) + below], access: [effect.kind] };
  }
  const run =
    effect.kind === 'run' ? effect : effects.findLast((other) => other.kind === 'run' && other.step === effect.step);
  const words = run?.kind === 'run' && effect.step !== undefined ? [run.program, ...run.args] : undefined;
  if (effect.kind === 'connect')
    return { ...(words && { program: [plainStart(words.slice(0, 1))] }), host: [effect.host] };
  return words ? { program: [plainStart(words)] } : {};
}

/** The leading words that a program pattern can hold as they are. */
export function plainStart(words: string[]): string {
  const odd = words.findIndex((word) => !PLAIN_WORD.test(word));
  return words.slice(0, odd < 0 ? words.length : Math.max(odd, 1)).join(' ');
}

function splitArguments(
  past: PastCall,
  policy: Rejudged['policy'],
  objections: Objection[],
  onlyReadsPublicHosts: boolean,
): { pinned: Record<string, ArgumentCondition>; loose: Leaves } {
  const { tool, args } = past;
  const roles = new Map(Object.entries(bindingOf(policy, tool)?.args ?? {}));
  const sends = objections.some(({ effect }) => effect?.kind === 'connect' && effect.sendsData);
  const onlyPaths = objections.every(({ effect }) => effect && isPathEffect(effect));
  const pinned = new Map<string, ArgumentCondition>();
  const loose: Leaves = new Map();
  for (const [name, values] of leavesOf(materialArguments(policy, { tool, args, cwd: '', user: '' }))) {
    const spec = roles.get(name);
    const role = typeof spec === 'object' ? spec.role : spec;
    const origin = role === 'url' && values.length === 1 && parseUrl(String(values[0]))?.origin;
    if (origin && !sends && String(values[0]).startsWith(`${origin}/`) && onlyReadsPublicHosts)
      pinned.set(name, { glob: `${literal(origin)}/*` });
    else if (role === 'content' || role === 'replaced' || (role === 'patch' && onlyPaths)) loose.set(name, values);
    // The rule's own `path` pins these, however they are spelled.
    else if (onlyPaths && (role === 'read' || role === 'write' || role === 'delete')) continue;
    else if (role !== undefined || isSteering(name, values)) pinned.set(name, exactly(values));
    // Beside a command, the rest is a time limit and the like.
    else if (![...roles.values()].includes('shell')) loose.set(name, values);
  }
  return { pinned: Object.fromEntries([...pinned].sort(([a], [b]) => (a < b ? -1 : 1))), loose };
}
