import type { Verdict } from '../../core/verdict.ts';
import type { Authorization } from '../../gate/api.ts';
import { explain } from '../../gate/explain.ts';
import type { Preset } from '../../policy/document.ts';
import type { Answer, HookEvent } from './host.ts';

/** What the hook does about a verdict. `hold` raises a request, which a person answers in a terminal. */
export function handlingOf(
  verdict: Verdict,
  event: Pick<HookEvent, 'canAsk' | 'promptsByItself'>,
  preset: Preset,
): Answer['kind'] | 'hold' {
  if (verdict.decision === 'allow' || !verdict.enforced) return 'none';
  if (verdict.decision === 'deny') return 'deny';
  const onlyUnnamed = verdict.findings.every(({ ruleId }) => ruleId === 'tool.unlisted');
  if (onlyUnnamed && preset === 'balanced' && event.promptsByItself) return 'none';
  return event.canAsk ? 'ask' : 'hold';
}

/** A service holds each review itself, unless it leaves the call to the host's own prompt. */
export function remoteAnswerFor({ status, verdict, reason, approvalId }: Authorization): Answer {
  if (status === 'authorized' || (status === 'pending' && approvalId === undefined)) return { kind: 'none' };
  return { kind: 'deny', reason: `Sallyport${verdict.decision === 'deny' ? ' denied this call.' : ':'} ${reason}` };
}

/** What to tell the host. */
export function answerFor({ status, verdict, reason }: Authorization, event: HookEvent, preset: Preset): Answer {
  const handling = handlingOf(verdict, event, preset);
  if (status === 'authorized' || handling === 'none') return { kind: 'none' };
  if (handling === 'ask') return { kind: 'ask', reason: `Sallyport: ${explain(verdict)}` };
  return { kind: 'deny', reason: `Sallyport${handling === 'deny' ? ' denied this call.' : ':'} ${reason}` };
}
