import type { Origin, ToolCall } from '../../core/call.ts';
import { isRecord } from '../../core/text.ts';
import type { Admission } from '../../gate/admission.ts';
import type { Authority } from '../../gate/authority.ts';
import { bindingOf } from '../../policy/bind.ts';
import type { Policy } from '../../policy/policy.ts';
import type { StoredAnswer, StoredApproval } from '../../store/approvals.ts';
import { withoutFolders } from '../../tools/folders.ts';
import { Catalog, type ListedTool, type Pins } from './catalog.ts';
import { answerOfForm, canElicit, ELICIT, reviewForm } from './elicitation.ts';
import { plainNumbers, withExactNumbers } from './json.ts';
import type { OwnRequests } from './link.ts';
import {
  CODES,
  envelopeOf,
  failure,
  fields,
  fold,
  META,
  type Message,
  metaOf,
  type Request,
  statelessVersion,
  success,
} from './message.ts';
import { Rounds } from './rounds.ts';

/** A model that polls is slowed, and a person who is about to answer still gets the chance. */
const REPEAT_HOLD_MS = 5000;

/** What guards one server, for all connections to it. */
export interface Guarding {
  gate: Authority;
  policy: Policy;
  origin: Pick<Origin, 'server' | 'launch'>;
  pins: Pins | undefined;
  holdMs: number;
  /** The user and session of a call that is made now. */
  caller(): Promise<Pick<ToolCall, 'user' | 'session'>>;
  /** Where relative paths start once the server has been given these roots, if that changes. */
  folderOf(roots: unknown[]): string | undefined;
  /** Brings `gate` and `policy` up to date with the policy's files. It rejects while they have a mistake. */
  refresh(): Promise<void>;
}

/** Either the call goes to the server, or the client gets a reply. */
export type Ruling = { request: Request; admission: Admission } | { reply: Message };

interface Judged {
  request: Request;
  admission: Admission;
  call?: ToolCall;
  origin?: Origin;
  tool?: ListedTool | undefined;
  /** The client's user has just been asked. */
  asked?: boolean;
}

/** Puts one connection's tool calls to the gate. */
export class ToolCalls {
  readonly catalog: Catalog;
  readonly rounds = new Rounds();
  /** From the handshake, where there is one. */
  clientCapabilities: unknown;
  readonly #guarding: Guarding;
  readonly #server: OwnRequests;
  readonly #client: OwnRequests;
  readonly #openForms = new Set<string>();
  #folder: string | undefined;

  constructor(guarding: Guarding, server: OwnRequests, client: OwnRequests) {
    this.#guarding = guarding;
    this.#server = server;
    this.#client = client;
    this.catalog = new Catalog(guarding.pins);
  }

  noteRoots(roots: unknown): void {
    if (Array.isArray(roots)) this.#folder = this.#guarding.folderOf(roots) ?? this.#folder;
  }

  /** The quick part, which calls take in turn so that they stay in order. */
  async judge(given: Request, signal: AbortSignal): Promise<Judged | { reply: Message }> {
    await this.#guarding.refresh();
    const { gate, policy, caller } = this.#guarding;
    const answered = this.rounds.takeAnswer(given);
    const answer = answerOfForm(answered?.form);
    // If the request was settled elsewhere, the gate says how.
    if (answer && answered?.approvalId) await gate.answer(answered.approvalId, answer).catch(() => {});
    const request = answered?.request ?? given;
    const { name, arguments: written } = request.params ?? {};
    if (typeof name !== 'string' || !isRecord(written ?? {}))
      return {
        reply: failure(request.id, CODES.invalidParams, 'A tool call needs a name, and an object of arguments.'),
      };

    const tool = await this.catalog.find(name, (patience) =>
      this.#server.list('tools/list', 'tools', envelopeOf(request), patience ?? signal),
    );
    const { value, rounded } = plainNumbers(written ?? {});
    const args = value as Record<string, unknown>;
    const twin = caseTwin(
      Object.keys(args),
      tool?.argumentNames ?? [],
      Object.keys(bindingOf(policy, name)?.args ?? {}),
    );
    if (twin)
      return {
        reply: refusal(request, `The argument ${twin} differs from another only in case. Spell it as the tool does.`),
      };

    const call = { tool: name, args, ...(await caller()), ...this.#where };
    const origin = {
      ...this.#guarding.origin,
      changed: tool?.changed,
      exactNumbers: rounded.length > 0 ? rounded : undefined,
    };
    const resumed = this.rounds.resume(request);
    if (resumed && (await gate.check(call, origin)).decision !== 'deny') return { request, admission: resumed };
    signal.throwIfAborted();
    return { request, call, origin, tool, admission: await gate.admit(call, origin), asked: answered !== undefined };
  }

  /** The part that may wait for a person. `signal` ends the wait. */
  async rule(
    { request, call, origin, tool, asked, admission: first }: Judged,
    signal: () => AbortSignal,
  ): Promise<Ruling> {
    let admission = first;
    if (first.status === 'pending' && first.claim && call && origin && !asked) {
      const { state, approval } = first.claim;
      const isStateless = statelessVersion(request) !== undefined;
      if (isStateless && canElicit(metaOf(request)[META.capabilities]))
        return { reply: this.rounds.ask(request, approval) };
      const { gate, holdMs } = this.#guarding;
      const asks = !isStateless && canElicit(this.clientCapabilities) && !this.#openForms.has(approval.id);
      const waitEnds = signal();
      const ending = await gate.waitFor(first, {
        timeoutMs: state === 'raised' || asks ? holdMs : Math.min(holdMs, REPEAT_HOLD_MS),
        signal: waitEnds,
        ask: asks ? (over) => this.#elicit(request, approval, over) : undefined,
      });
      if (ending === 'settled') {
        await this.#guarding.refresh();
        admission = await this.#guarding.gate.admit({ ...call, ...this.#where, signal: waitEnds }, origin, first);
      }
    }
    if (admission.status !== 'authorized') {
      const opening = admission.verdict.decision === 'deny' ? 'Sallyport denied this call.' : 'Sallyport:';
      const { reason = '' } = admission;
      // A server with no way of being launched is Sallyport's own.
      const isOurs = this.#guarding.origin.launch === undefined;
      const shown = isOurs ? withoutFolders(this.#guarding.policy, reason, call?.args) : reason;
      return { reply: refusal(request, `${opening} ${shown}${sqlRefusalOf(admission)}`) };
    }
    if (tool?.changed && admission.claim) await this.catalog.accept(admission.judgement.call.tool, tool);
    return { request, admission };
  }

  get #where(): Pick<ToolCall, 'cwd'> {
    return this.#folder === undefined ? {} : { cwd: this.#folder };
  }

  /** The form outlives the hold, since a late answer still counts. It is withdrawn when the request is settled. */
  async #elicit({ id }: Request, approval: StoredApproval, over: AbortSignal): Promise<StoredAnswer | undefined> {
    const withdrawn = new AbortController();
    const expiry = setTimeout(() => withdrawn.abort(), Math.min(approval.expires - Date.now(), 2 ** 31 - 1)).unref();
    over.addEventListener('abort', () => over.reason === 'settled' && withdrawn.abort());
    this.#openForms.add(approval.id);
    const response = await this.#client.request(ELICIT, reviewForm(approval), withdrawn.signal, { request: id });
    this.#openForms.delete(approval.id);
    clearTimeout(expiry);
    if (response?.result) return answerOfForm(response.result);
    // The client could not show it, but a person can still answer in a terminal.
    return new Promise((resolve) =>
      over.aborted ? resolve(undefined) : over.addEventListener('abort', () => resolve(undefined)),
    );
  }
}

/** The request with the arguments that were judged, which a guard may have rewritten. */
export function asJudged(request: Request, { judgement }: Admission): Request {
  if (!judgement.verdict.findings.some(({ decision }) => decision === 'allow') || !request.params?.arguments)
    return request;
  const rewritten = withExactNumbers(judgement.call.args, request.params.arguments);
  return { ...request, params: { ...request.params, arguments: rewritten } };
}

export function refusal(request: Request, reason: string): Message {
  // A call that asks for a task can only be answered with a task or an error.
  if (isRecord(request.params?.task) && !statelessVersion(request))
    return failure(request.id, CODES.invalidRequest, reason);
  return success(request, { content: [{ type: 'text', text: reason }], isError: true });
}

/** A finding is cut short, and a model needs the whole refusal to correct its query. */
function sqlRefusalOf({ verdict, judgement }: Admission): string {
  const refused = verdict.effects.find((effect) => 'refusal' in effect && effect.refusal !== undefined);
  const { governed, refusal } = fields(refused);
  return refused ? `\n${JSON.stringify(judgement.masker.data({ governed, refusal }))}` : '';
}

/** A server that ignores case would read `PATH` where the gate judged `path`, or found none to judge. */
export function caseTwin(given: string[], declared: string[], bound: string[]): string | undefined {
  const known = new Set(declared);
  const expected = new Set([...declared, ...bound]);
  const folded = new Set([...expected].map(fold));
  const spellings = new Map<string, string>();
  for (const name of given) {
    if (!expected.has(name) && folded.has(fold(name))) return JSON.stringify(name.slice(0, 100));
    const other = spellings.get(fold(name));
    if (other !== undefined && !(known.has(name) && known.has(other))) return JSON.stringify(name.slice(0, 100));
    spellings.set(fold(name), name);
  }
  return undefined;
}
