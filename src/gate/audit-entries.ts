import type { Effect } from '../core/effect.ts';
import type { Finding } from '../core/verdict.ts';
import type { AuditEntry } from '../store/chain.ts';
import type { Judgement } from './judge.ts';

/** A command is kept whole up to here. The content of a large write is not worth more. */
const ARGUMENT_CHARS = 16_384;
const EFFECT_CHARS = 1000;
const PAYLOAD_CHARS = 256 * 1024;

/** The payload of a `decision` row. */
export interface DecisionPayload {
  user: string;
  session?: string;
  callId?: string;
  /** `library`, or the hook's host. */
  door: string;
  tool: string;
  cwd: string;
  args: unknown;
  effects: Effect[];
  decision: string;
  enforced: boolean;
  findings: Finding[];
  /** What the door did about the decision, where that is not plain from it. */
  answer?: string;
  policy: string;
}

export function decisionEntry(
  judgement: Judgement,
  ticket: string,
  about: { door: string; answer?: string | undefined; policy: string },
): AuditEntry {
  const { call, verdict, masker } = judgement;
  const { user, session, callId, tool, cwd } = call;
  // The arguments already hold the text of the command.
  const effects = verdict.effects.filter((effect) => effect.kind !== 'shell' || !effect.inspected);
  const bounded = (value: unknown, chars: number): unknown => {
    const masked = masker.data(value, chars);
    const text = JSON.stringify(masked);
    return text.length <= PAYLOAD_CHARS ? masked : [`${text.slice(0, ARGUMENT_CHARS)}…`];
  };
  return {
    type: 'decision',
    call: ticket,
    payload: {
      ...(masker.data({ user, session, callId, tool, cwd }) as object),
      args: bounded(call.args, ARGUMENT_CHARS),
      effects: bounded(effects, EFFECT_CHARS),
      decision: verdict.decision,
      enforced: verdict.enforced,
      findings: verdict.findings,
      ...about,
    },
  };
}
