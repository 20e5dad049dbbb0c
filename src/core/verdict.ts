import type { Effect } from './effect.ts';

export type Decision = 'allow' | 'review' | 'deny';

/** One rule's objection to a call. */
export interface Finding {
  ruleId: string;
  decision: Decision;
  /** What the call would have done. */
  message: string;
  /** A safe way on. */
  hint: string;
}

export interface Verdict {
  /** The strictest decision among the findings, or `allow` if there are none. */
  decision: Decision;
  /** Strictest first. */
  findings: Finding[];
  effects: Effect[];
  /** False in report mode, where the decision is recorded but stops nothing. */
  enforced: boolean;
}

export const STRICTNESS: Record<Decision, number> = { allow: 0, review: 1, deny: 2 };

export function stricter(a: Decision, b: Decision): Decision {
  return STRICTNESS[b] > STRICTNESS[a] ? b : a;
}

/** The verdict for a call that could not be judged or recorded. No setting changes it. */
export function refusal(ruleId: string, message: string, hint: string, effects: Effect[] = []): Verdict {
  return { decision: 'deny', findings: [{ ruleId, decision: 'deny', message, hint }], effects, enforced: true };
}
