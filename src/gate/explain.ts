import type { Verdict } from '../core/verdict.ts';
import type { Claim } from '../store/approvals.ts';

const FINDINGS_SHOWN = 3;

/** Why a call was stopped and what to do instead, for a model or a host's prompt. */
export function explain({ findings, decision }: Verdict): string {
  const decisive = findings.filter((finding) => finding.decision === decision).slice(0, FINDINGS_SHOWN);
  const hints = new Set(decisive.map(({ hint }) => hint));
  return [...decisive.map(({ message, ruleId }) => `${message} [${ruleId}]`), ...hints].join(' ');
}

/** Why a call that needs review does not run now, for the model. */
export function explainClaim(
  { state, approval: { id, reason, expires } }: Claim,
  verdict: Verdict,
  consoleUrl?: string,
): string {
  const who = consoleUrl
    ? `Tell the user that an approver can answer at ${consoleUrl}/`
    : `Tell the user, who can answer in their own terminal with "sallyport approve ${id}" or "sallyport reject ${id}"`;
  const how = `${who} until ${new Date(expires).toISOString()}.`;
  const retry =
    'Do not poll, approve it yourself or work around it. When they say that it is approved, repeat the same call once.';
  const openings: Record<Claim['state'], string> = {
    raised: `This call has not run: it waits for a person's review, as request ${id}.`,
    pending: `This call has not run: it is still pending review, as request ${id}. Stop polling, since repeating it changes nothing.`,
    rejected: `The reviewer said no${reason ? `: ${reason}` : '.'} Do not repeat this call or work around it.`,
    expired: `The request ${id} expired, so this call has not run.`,
    changed: 'What the call would do changed while it waited, so it has not run.',
    used: `The approval ${id} was for one run, which has already started. If you have no result, its outcome is unknown: check before you ask again.`,
    claimed: '',
  };
  const isWaiting = state === 'raised' || state === 'pending';
  return [openings[state], explain(verdict), ...(isWaiting ? [how, retry] : [])].join(' ').trim();
}
