import { randomUUID } from 'node:crypto';
import type { PreparedCall, ToolCall } from '../core/call.ts';
import { digestOf } from '../core/digest.ts';
import { messageOf, SallyportError } from '../core/errors.ts';
import { isRecord, printable, truncate } from '../core/text.ts';
import { refusal, type Verdict } from '../core/verdict.ts';
import type { Masker } from '../inspect/text/mask.ts';
import type { Store } from '../store/store.ts';
import type { Authorization, Execute, Gate, GateOptions, Outcome, RunResult } from './api.ts';
import { decisionEntry } from './audit-entries.ts';
import { explain } from './explain.ts';
import { Judge, type Judgement } from './judge.ts';
import type { LoadedPolicy } from './load-policy.ts';
import type { Machine } from './machine.ts';
import { notify } from './observers.ts';
import { askReviewer, type ReviewResult } from './review.ts';

const ERROR_CHARS = 2000;

/** How a call reached the gate, for the record. */
export interface Door {
  name: string;
  /** What the door will do about a verdict. */
  answer?(verdict: Verdict): string;
}

export interface GateParts {
  loaded: LoadedPolicy;
  machine: Machine;
  cwd: string;
  openStore(): Promise<Store>;
  door: Door;
  options: GateOptions;
}

interface Decided {
  judgement: Judgement;
  verdict: Verdict;
  status: Authorization['status'];
  ticket: string;
}

/** The one place that authorises a call. */
export class Pipeline implements Gate {
  readonly #parts: GateParts;
  readonly #judge: Judge;
  readonly #running = new Map<string, Promise<RunResult>>();
  #store: Promise<Store> | undefined;
  #closed = false;

  constructor(parts: GateParts) {
    this.#parts = parts;
    this.#judge = new Judge(parts.loaded.policy, parts.machine, parts.cwd);
    for (const message of parts.loaded.notices) this.#notice(message);
  }

  async check(call: ToolCall): Promise<Verdict> {
    const judgement = await this.#judge.judge(call);
    this.#tell('onPolicyDecision', judgement, judgement.verdict);
    return judgement.verdict;
  }

  async authorize(call: ToolCall): Promise<Authorization> {
    const { status, verdict, ticket } = await this.#decide(call);
    return status === 'authorized' ? { status, verdict, ticket } : { status, verdict };
  }

  async complete<Result>(ticket: string, outcome: Outcome<Result> = {}): Promise<Result | undefined> {
    if (typeof ticket !== 'string' || !isRecord(outcome))
      throw new SallyportError('usage', 'complete takes a ticket and { result } or { error }.');
    if (!(await this.#finish(ticket, outcome, this.#judge.masker))) {
      throw new SallyportError('usage', 'This ticket is unknown, has expired or was already completed.');
    }
    return outcome.result as Result | undefined;
  }

  /** For a host that reports a call's end without its ticket. */
  async completeCall(call: ToolCall, outcome: Outcome): Promise<void> {
    const prepared = this.#judge.prepare(call);
    const ticket = await (await this.#openStore()).findOpen(callDigest(prepared), callKey(prepared));
    if (ticket) await this.#finish(ticket, outcome, this.#judge.masker.includingSecretsOf(prepared.args));
  }

  async run<Result>(call: ToolCall, execute: Execute<Result>): Promise<RunResult<Result>> {
    if (typeof execute !== 'function')
      throw new SallyportError('usage', 'run takes a call and a function that executes it.');
    const decided = await this.#decide(call);
    const { ticket, verdict } = decided;
    if (decided.status === 'denied') return { status: 'denied', verdict, reason: explain(verdict) };
    // A repeat of a call that is still under way shares its result instead of running again.
    const running =
      this.#running.get(ticket) ?? this.#carryOut(decided, execute).finally(() => this.#running.delete(ticket));
    this.#running.set(ticket, running);
    return running as Promise<RunResult<Result>>;
  }

  async close(): Promise<void> {
    const store = this.#store;
    this.#closed = true;
    this.#store = undefined;
    await (await store?.catch(() => undefined))?.close();
  }

  async #decide(call: ToolCall): Promise<Decided> {
    const judgement = await this.#judge.judge(call);
    const { door, loaded } = this.#parts;
    let { verdict } = judgement;
    let ticket: string = randomUUID();
    try {
      const store = await this.#openStore();
      const entry = decisionEntry(judgement, ticket, {
        door: door.name,
        answer: door.answer?.(verdict),
        policy: loaded.digest,
      });
      const callId = callKey(judgement.call);
      const { effects, ...answer } = verdict;
      if (statusOf(verdict) === 'denied' && callId === undefined) {
        await store.append(entry);
      } else {
        const open = await store.open(entry, {
          ticket,
          callId,
          digest: callDigest(judgement.call),
          answer: JSON.stringify(answer),
        });
        if (open.ticket !== ticket) [ticket, verdict] = [open.ticket, { ...JSON.parse(open.answer), effects }];
      }
    } catch (error) {
      verdict = this.#unrecorded(error, verdict);
    }
    this.#tell('onPolicyDecision', judgement, verdict);
    return { judgement, verdict, ticket, status: statusOf(verdict) };
  }

  async #carryOut<Result>(decided: Decided, execute: Execute<Result>): Promise<RunResult<Result>> {
    const { judgement, verdict, ticket } = decided;
    const { args, signal } = judgement.call;
    const refused = decided.status === 'pending' ? await this.#review(decided) : undefined;
    if (refused) return refused;
    let ending: RunResult<Result>;
    try {
      signal?.throwIfAborted();
      ending = { status: 'done', verdict, result: await execute(args, { signal }) };
    } catch (error) {
      ending = { status: 'failed', verdict, error };
    }
    // The call has happened, so its result is returned even if that cannot be recorded.
    const outcome = ending.status === 'failed' ? { error: ending.error ?? 'unknown' } : {};
    await this.#finish(ticket, outcome, judgement.masker).catch((error) =>
      this.#notice(`An outcome was not recorded: ${messageOf(error)}`),
    );
    return ending;
  }

  /** Returns the refusal, or nothing if the call may go ahead. */
  async #review({ judgement, verdict, ticket }: Decided): Promise<RunResult<never> | undefined> {
    const { signal, ...call } = judgement.call;
    this.#tell('onReviewRequested', judgement, verdict);
    let review = await askReviewer(this.#parts.options, structuredClone({ call, verdict }), signal);
    if (review.approved && !(await this.#stillHolds(judgement.call, verdict))) {
      review = { approved: false, reason: 'What the call would do changed while it waited.' };
    }
    const answer: ReviewResult = {
      approved: review.approved,
      ...(review.reason && { reason: judgement.safeText(review.reason) }),
    };
    notify(this.#parts.options.observers, 'onReviewAnswered', () => ({
      call: judgement.masker.data(call) as ToolCall,
      ...answer,
    }));
    try {
      const store = await this.#openStore();
      const entry = { type: 'review', call: ticket, payload: { ...answer } } as const;
      await (answer.approved ? store.append(entry) : store.complete(ticket, entry));
    } catch (error) {
      const unrecorded = this.#unrecorded(error, verdict);
      return { status: 'denied', verdict: unrecorded, reason: explain(unrecorded) };
    }
    return answer.approved ? undefined : { status: 'denied', verdict, reason: `${answer.reason} ${explain(verdict)}` };
  }

  /** A link can be swapped, or a file edited, while a person thinks. */
  async #stillHolds(call: PreparedCall, approved: Verdict): Promise<boolean> {
    const seen = new Set(approved.findings.map(({ message }) => message));
    return (await this.#judge.judge(call)).verdict.findings.every(
      ({ message, decision }) => decision !== 'deny' && seen.has(message),
    );
  }

  async #finish(ticket: string, { error }: Outcome, masker: Masker): Promise<boolean> {
    const payload =
      error === undefined || error === null
        ? { status: 'done' as const }
        : { status: 'failed' as const, error: printable(truncate(masker.text(messageOf(error)), ERROR_CHARS)) };
    const recorded = await (await this.#openStore()).complete(ticket, { type: 'outcome', call: ticket, payload });
    if (recorded) notify(this.#parts.options.observers, 'onCallCompleted', () => ({ ticket, ...payload }));
    return recorded;
  }

  #openStore(): Promise<Store> {
    if (this.#closed) return Promise.reject(new SallyportError('usage', 'The gate is closed.'));
    this.#store ??= this.#parts.openStore().then(
      (store) => {
        store.retain(this.#parts.loaded.retention);
        return store;
      },
      (error) => {
        this.#store = undefined;
        throw error;
      },
    );
    return this.#store;
  }

  #unrecorded(error: unknown, verdict: Verdict): Verdict {
    this.#notice(`A call was refused because it could not be recorded: ${messageOf(error)}`);
    return refusal(
      'gate.unrecorded',
      'This call could not be recorded, so it may not run.',
      'Ask a person to run: sallyport doctor',
      verdict.effects,
    );
  }

  #tell(name: 'onPolicyDecision' | 'onReviewRequested', judgement: Judgement, verdict: Verdict): void {
    notify(this.#parts.options.observers, name, () => {
      const { signal: _, ...call } = judgement.call;
      return judgement.masker.data({ call, verdict }) as { call: ToolCall; verdict: Verdict };
    });
  }

  #notice(message: string): void {
    notify(this.#parts.options.observers, 'onNotice', () => ({ message: printable(this.#judge.masker.text(message)) }));
  }
}

function statusOf({ decision, enforced }: Verdict): Authorization['status'] {
  return decision === 'allow' || !enforced ? 'authorized' : decision === 'review' ? 'pending' : 'denied';
}

/** Leaves out the folder, since a host reports the end of `cd src` from another folder than its start. */
function callDigest({ user, session, tool, args }: PreparedCall): string {
  return digestOf([user, session, tool, args]);
}

/** An id counts as a repeat only with the same digest and folder, so reusing one cannot borrow another call's answer. */
function callKey({ callId, cwd }: PreparedCall): string | undefined {
  return callId && digestOf([callId, cwd]);
}
