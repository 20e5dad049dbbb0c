import { type Effect, opaque, type TextEffect } from '../core/effect.ts';
import { LIMITS } from '../core/limits.ts';
import { inspectShell, type ShellContext } from './shell/index.ts';

type Inspector = (effect: TextEffect, cwd: string, context: ShellContext) => Effect[];

/** A kind of text with no inspector here stays marked as not inspected, and the policy decides what that means. */
const INSPECTORS: Partial<Record<Effect['kind'], Inspector>> = {
  shell: (effect, cwd, context) => inspectShell(effect.text, effect.cwd ?? cwd, context),
};

/** Hands each effect that holds text to its inspector, and then those that they find, until none is left. */
export function expandEffects(bound: Effect[], cwd: string, context: ShellContext): Effect[] {
  const effects = [...bound];
  for (const effect of effects) {
    const inspector = INSPECTORS[effect.kind];
    if (!inspector || !('inspected' in effect) || effect.inspected || effect.path !== undefined) continue;
    effect.inspected = true;
    for (const found of inspector(effect, cwd, context)) effects.push(found);
    if (effects.length > LIMITS.effects) return [opaque('limit', `the call has more than ${LIMITS.effects} effects`)];
  }
  return effects;
}
