import type { Effect } from '../core/effect.ts';
import type { Finding } from '../core/verdict.ts';
import type { AuditEntry } from '../store/chain.ts';
import type { Judgement } from './judgement.ts';
import { ownEffects } from './preview.ts';

/** A command is kept whole up to here. The content of a large write is not worth more. */
const ARGUMENT_CHARS = 16_384;
const EFFECT_CHARS = 1000;
const EFFECTS_KEPT = 200;
const PAYLOAD_CHARS = 256 * 1024;

export interface MaskedCall {
  user: string;
  session?: string;
  callId?: string;
  /** The MCP server, for a call through the proxy. */
  server?: string;
  tool: string;
  cwd: string;
  args: unknown;
  effects: Effect[];
}

/** The payload of a `decision` row. */
export interface DecisionPayload extends MaskedCall {
  /** `library`, `mcp`, or the hook's host. */
  door: string;
  decision: string;
  enforced: boolean;
  findings: Finding[];
  /** The saved grants that lifted an objection. */
  granted?: string[];
  /** What the door did about the decision, where that is not plain from it. */
  answer?: string;
  policy: string;
}

/** The call as it may be stored: masked, and only then cut to size. */
export function maskedCall({ call, verdict, masker }: Judgement): MaskedCall {
  const { user, session, callId, origin, tool, cwd } = call;
  const args = masker.data(call.args, ARGUMENT_CHARS);
  const text = JSON.stringify(args);
  const effects = masker.data(ownEffects(verdict.effects).slice(0, EFFECTS_KEPT), EFFECT_CHARS) as Effect[];
  let room = PAYLOAD_CHARS;
  return {
    ...(masker.data({ user, session, callId, server: origin?.server, tool, cwd }) as MaskedCall),
    args: text.length <= PAYLOAD_CHARS ? args : [`${text.slice(0, ARGUMENT_CHARS)}…`],
    effects: effects.filter((effect) => {
      room -= JSON.stringify(effect).length;
      return room >= 0;
    }),
  };
}

export function decisionEntry(
  judgement: Judgement,
  ticket: string,
  about: { door: string; answer?: string | undefined; policy: string },
): AuditEntry {
  const { decision, enforced, findings } = judgement.verdict;
  const granted = judgement.granted.length > 0 ? judgement.granted : undefined;
  return {
    type: 'decision',
    call: ticket,
    payload: { ...maskedCall(judgement), decision, enforced, findings, granted, ...about },
  };
}
