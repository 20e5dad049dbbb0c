import type { Verdict } from '../../core/verdict.ts';
import { explain } from '../../gate/explain.ts';
import type { Preset } from '../../policy/document.ts';
import type { Answer, HookEvent } from './host.ts';

/** What to tell the host about a verdict. */
export function answerFor(verdict: Verdict, event: HookEvent, preset: Preset): Answer {
  if (verdict.decision === 'allow' || !verdict.enforced) return { kind: 'none' };
  if (verdict.decision === 'deny') return { kind: 'deny', reason: `Sallyport denied this call. ${explain(verdict)}` };
  const onlyUnnamed = verdict.findings.every(({ ruleId }) => ruleId === 'tool.unlisted');
  if (onlyUnnamed && preset === 'balanced' && event.promptsByItself) return { kind: 'none' };
  if (event.canAsk) return { kind: 'ask', reason: `Sallyport: ${explain(verdict)}` };
  const reason = `Sallyport stopped this call, because it needs a person's review and this host cannot ask for one. ${explain(verdict)} Do not work around it: tell the user, who can do it themselves.`;
  return { kind: 'deny', reason };
}
