import type { Effect } from '../../core/effect.ts';
import type { Rule, RuleContext } from './rule.ts';

type OnEffect = NonNullable<Rule['onEffect']>;

const KINDS = new WeakMap<OnEffect, Effect['kind']>();

/** An `onEffect` for one kind of effect. Its rule is not asked about the others, which keeps a verdict quick. */
export function onKind<Kind extends Effect['kind']>(
  kind: Kind,
  describe: (effect: Effect & { kind: Kind }, context: RuleContext) => string | false | undefined,
): OnEffect {
  const isOfKind = (effect: Effect): effect is Effect & { kind: Kind } => effect.kind === kind;
  const onEffect: OnEffect = (effect, context) => (isOfKind(effect) && describe(effect, context)) || undefined;
  KINDS.set(onEffect, kind);
  return onEffect;
}

/** Whether the rule can object to an effect of this kind, or with `call`, to the call as a whole. */
export function concerns(rule: Rule, kind: Effect['kind'] | 'call'): boolean {
  if (rule.onCall || kind === 'call') return rule.onCall !== undefined && kind === 'call';
  if (kind === 'read' || kind === 'write' || kind === 'delete') return rule.onPath !== undefined;
  return rule.onEffect !== undefined && (KINDS.get(rule.onEffect) ?? kind) === kind;
}
