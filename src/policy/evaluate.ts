import type { PreparedCall } from '../core/call.ts';
import { type Effect, isPathEffect, opaque } from '../core/effect.ts';
import { SallyportError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { type Finding, STRICTNESS, type Verdict } from '../core/verdict.ts';
import { expandEffects } from '../inspect/expand.ts';
import type { Facts } from '../inspect/facts.ts';
import { expandPattern } from '../inspect/paths.ts';
import { bindCall } from './bind.ts';
import type { Policy } from './policy.ts';
import { BUILT_IN_RULES } from './rules/index.ts';
import type { Rule, RuleContext } from './rules/rule.ts';
import { matchUserRule, type RuleMatch } from './user-rules.ts';

/** More would only bury the first. */
const FINDINGS_PER_RULE = 5;

/** Judges one call. It reads the world only through `facts`, and changes nothing. Messages are not yet masked. */
export function evaluate(policy: Policy, call: PreparedCall, facts: Facts): Verdict {
  const effects = effectsOf(policy, call, facts);
  const subjects = withGlobMatches(effects, facts);
  const own = judge(subjects, { policy, call, facts });
  const pinned = policy.above ? judge(subjects, { policy: policy.above, call, facts }) : [];
  const repeats = (finding: Finding): boolean => pinned.some(({ message }) => message === finding.message);
  const findings = [...pinned, ...own.filter((finding) => !repeats(finding))].sort(
    (a, b) => STRICTNESS[b.decision] - STRICTNESS[a.decision],
  );
  const enforced = policy.enforced || (pinned.length > 0 && Boolean(policy.above?.enforced));
  return { decision: findings[0]?.decision ?? 'allow', findings, effects, enforced };
}

export function effectsOf(policy: Policy, call: PreparedCall, facts: Facts): Effect[] {
  const isSecretFile = (path: string): boolean => policy.places.isSecret(path);
  return expandEffects(bindCall(policy, call, facts), call.cwd, { facts, isSecretFile });
}

/** A glob is judged as it is written, and also as each entry that it matches now. */
function withGlobMatches(effects: Effect[], facts: Facts): Effect[] {
  const subjects = [...effects];
  try {
    for (const effect of effects) {
      if (!isPathEffect(effect) || effect.pattern === undefined || effect.partial || effect.remote) continue;
      if (effect.kind === 'read' && effect.exposure === 'listed') continue;
      const { pattern, alias: _, ...rest } = effect;
      for (const match of expandPattern(effect.path, pattern, facts.files, effect.kind !== 'delete'))
        subjects.push({ ...rest, ...match });
      if (subjects.length > LIMITS.effects + LIMITS.globEntries)
        throw new SallyportError('limit', `globs match more than ${LIMITS.globEntries} entries`);
    }
  } catch (error) {
    if (!(error instanceof SallyportError)) throw error;
    return [...effects, opaque('limit', error.message)];
  }
  return subjects;
}

function judge(subjects: Effect[], context: RuleContext): Finding[] {
  const { policy, call } = context;
  const findings: Finding[] = [];
  const allowed: RuleMatch[] = [];
  for (const rule of policy.rules) {
    const match = matchUserRule(rule, subjects, context);
    if (match && rule.decision === 'allow') allowed.push(match);
    else if (match) {
      const message = rule.message ?? `This call to ${call.tool} matches the rule ${rule.id}.`;
      findings.push({
        ruleId: rule.id,
        decision: rule.decision,
        message,
        hint: rule.hint ?? 'Ask the owner of the policy.',
      });
    }
  }
  for (const rule of BUILT_IN_RULES) {
    const decision = policy.decisions.get(rule.id) ?? 'allow';
    if (decision === 'allow') continue;
    const lifts = decision === 'review' && !rule.floor ? allowed : [];
    for (const objection of objectionsOf(rule, subjects, lifts, context)) {
      findings.push({ ruleId: rule.id, decision, message: `This would ${objection}.`, hint: rule.hint });
    }
  }
  return findings;
}

function objectionsOf(rule: Rule, subjects: Effect[], lifts: RuleMatch[], context: RuleContext): Iterable<string> {
  if (rule.onCall) {
    const objection = lifts.includes('call') ? undefined : rule.onCall(context);
    return objection === undefined ? [] : [objection];
  }
  let objections: Set<string> | undefined;
  for (const effect of subjects) {
    const objection = isPathEffect(effect) ? rule.onPath?.(effect, context) : rule.onEffect?.(effect, context);
    if (objection === undefined || lifts.some((match) => match !== 'call' && match?.has(effect))) continue;
    objections ??= new Set();
    if (objections.add(objection).size === FINDINGS_PER_RULE) break;
  }
  return objections ?? [];
}
