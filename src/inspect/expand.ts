import { type Effect, opaque, type TextEffect } from '../core/effect.ts';
import { LIMITS } from '../core/limits.ts';
import { inspectCodeEffect } from './code/effects.ts';
import { inspectShell, type ShellContext } from './shell/index.ts';
import { inspectSqlEffect } from './sql/effects.ts';

/** Returns nothing for text that it cannot inspect, and the policy decides what that means. */
export type Inspector = (effect: TextEffect, cwd: string, context: ShellContext) => Effect[] | undefined;

const INSPECTORS: Partial<Record<Effect['kind'], Inspector>> = {
  shell: (effect, cwd, context) =>
    effect.path === undefined ? inspectShell(effect.text, effect.cwd ?? cwd, context) : undefined,
  sql: inspectSqlEffect,
  code: inspectCodeEffect,
};

/** Hands each effect that holds text to its inspector, and then those that they find, until none is left. */
export function expandEffects(bound: Effect[], cwd: string, context: ShellContext): Effect[] {
  const effects = [...bound];
  for (const effect of effects) {
    const inspector = INSPECTORS[effect.kind];
    if (!inspector || !('inspected' in effect) || effect.inspected) continue;
    const found = inspector(effect, cwd, context);
    effect.inspected = found !== undefined;
    for (const inner of found ?? []) effects.push(inner);
    if (effects.length > LIMITS.effects) return [opaque('limit', `the call has more than ${LIMITS.effects} effects`)];
  }
  return effects;
}
