import type { PreparedCall } from '../core/call.ts';
import type { Finding } from '../core/verdict.ts';
import type { GuardStages } from './guardrails.ts';

/**
 * Runs the guards on a call's arguments. Where the caller will execute the arguments that it already has, a rewrite
 * would change nothing, so it refuses the call instead.
 */
export async function guardArguments(
  stages: GuardStages,
  call: PreparedCall,
  canRewrite: boolean,
): Promise<{ call: PreparedCall; findings: Finding[] }> {
  const { action, value, findings } = await stages.screen('arguments', call.args, { call });
  return {
    call: action === 'rewrite' && canRewrite ? { ...call, args: value as PreparedCall['args'] } : call,
    findings: findings.map(({ ruleId, action: taken, message }) => {
      const stops = taken === 'block' || (taken === 'rewrite' && !canRewrite);
      return {
        ruleId,
        decision: stops ? 'deny' : 'allow',
        message: `A guard ${taken === 'rewrite' && canRewrite ? 'rewrote' : 'objects to'} this call's arguments. ${message}`,
        hint: stops ? 'Change the arguments and try again.' : 'This does not stop the call.',
      };
    }),
  };
}
