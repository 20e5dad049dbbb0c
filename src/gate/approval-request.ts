import { digestOf } from '../core/digest.ts';
import { materialArguments } from '../policy/grants.ts';
import type { Policy } from '../policy/policy.ts';
import type { ApprovalRequest, GrantHolder, StoredApproval } from '../store/approvals.ts';
import type { Approval } from './api.ts';
import { maskedCall } from './audit-entries.ts';
import type { Judgement } from './judgement.ts';
import { previewOf } from './preview.ts';

const UNKNOWN_OUTCOME = 'The same call was approved before and its outcome is unknown, so it may already have run.';

/** All that an approval is for. It takes the verdict before any grant, which may come while the request waits. */
export function approvalDigest(policy: Policy, { call, verdict }: Judgement): string {
  const { user, session, origin, tool, cwd } = call;
  const objections = verdict.findings.map(({ ruleId, message }) => [ruleId, message]);
  return digestOf([
    user,
    session,
    origin,
    tool,
    policy.places.layout.workspace,
    cwd,
    materialArguments(policy, call),
    verdict.effects,
    objections,
  ]);
}

export function approvalRequest(
  judgement: Judgement,
  { unknownOutcome, ...about }: { holder: GrantHolder; confirms: string | undefined; unknownOutcome: boolean },
): ApprovalRequest {
  const { callId: _, ...masked } = maskedCall(judgement);
  const shown = { ...masked, findings: judgement.verdict.findings };
  const changes = (judgement.call.origin?.changed ?? []).map((line) => judgement.masker.text(line));
  const notes = [...changes, ...(unknownOutcome ? [UNKNOWN_OUTCOME] : [])];
  return { ...shown, ...about, notes, offers: judgement.offers(), preview: previewOf({ ...shown, notes }) };
}

export function publicApproval({ id, created, expires, request }: StoredApproval): Approval {
  const { offers, holder: _, confirms: __, notes: ___, ...shown } = request;
  return {
    id,
    ...shown,
    grants: offers.map(({ description }) => description),
    createdAt: new Date(created).toISOString(),
    expiresAt: new Date(expires).toISOString(),
  };
}
