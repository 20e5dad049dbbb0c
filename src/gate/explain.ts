import type { Verdict } from '../core/verdict.ts';

const FINDINGS_SHOWN = 3;

/** Why a call was stopped and what to do instead, for a model or a host's prompt. */
export function explain({ findings, decision }: Verdict): string {
  const decisive = findings.filter((finding) => finding.decision === decision).slice(0, FINDINGS_SHOWN);
  const hints = new Set(decisive.map(({ hint }) => hint));
  return [...decisive.map(({ message, ruleId }) => `${message} [${ruleId}]`), ...hints].join(' ');
}
