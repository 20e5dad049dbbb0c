import type { PreparedCall, ToolCall } from '../core/call.ts';
import { messageOf, SallyportError } from '../core/errors.ts';
import { whenLoaded } from '../core/on-demand.ts';
import { printable, truncate } from '../core/text.ts';
import { refusal, type Verdict } from '../core/verdict.ts';
import { Masker } from '../inspect/text/mask.ts';
import { evaluate } from '../policy/evaluate.ts';
import type { Policy } from '../policy/policy.ts';
import { folderIdentity, type KnownFolder } from './file-facts.ts';
import { freshFacts, type Machine } from './machine.ts';
import { prepareCall } from './prepare-call.ts';

const MESSAGE_CHARS = 500;

/** A call with its verdict. */
export class Judgement {
  readonly call: PreparedCall;
  readonly verdict: Verdict;
  readonly #base: Masker;
  #masker: Masker | undefined;

  constructor(call: PreparedCall, verdict: Verdict, masker: Masker) {
    this.call = call;
    this.#base = masker;
    this.verdict = verdict;
    for (const finding of verdict.findings) finding.message = this.safeText(finding.message);
  }

  /** Also hides this call's secrets where they reappear without their context, as one argument of a command does. */
  get masker(): Masker {
    this.#masker ??= this.#base.includingSecretsOf(this.call.args);
    return this.#masker;
  }

  safeText(text: string): string {
    return printable(truncate(this.masker.text(text), MESSAGE_CHARS));
  }
}

/** Judges calls against this machine's files. It never throws: whatever goes wrong is a denial. */
export class Judge {
  readonly masker = new Masker(process.env);
  readonly #policy: Policy;
  readonly #machine: Machine;
  readonly #root: KnownFolder | undefined;
  readonly #defaults: { cwd: string; user: string };

  constructor(policy: Policy, machine: Machine, cwd: string) {
    this.#policy = policy;
    this.#machine = machine;
    const [path] = policy.places.layout.workspace;
    this.#root = path === undefined ? undefined : { path, identity: folderIdentity(path) };
    this.#defaults = { cwd, user: machine.user };
  }

  prepare(call: ToolCall): PreparedCall {
    return prepareCall(call, this.#defaults);
  }

  async judge(given: ToolCall): Promise<Judgement> {
    let call: PreparedCall | undefined;
    try {
      const prepared = this.prepare(given);
      call = prepared;
      const verdict = await whenLoaded(() => evaluate(this.#policy, prepared, freshFacts(this.#machine, this.#root)));
      return new Judgement(call, verdict, this.masker);
    } catch (error) {
      const tool = typeof given?.tool === 'string' ? truncate(this.masker.text(given.tool), 200) : '';
      return new Judgement(call ?? { tool, args: {}, ...this.#defaults }, refusalFor(error), this.masker);
    }
  }
}

function refusalFor(error: unknown): Verdict {
  if (!(error instanceof SallyportError)) {
    const type = error instanceof Error ? error.name : typeof error;
    return refusal(
      'gate.error',
      `This call could not be judged, because of an internal ${type}.`,
      'Try a simpler form, and report the call.',
    );
  }
  const message = `This call cannot be judged: ${messageOf(error)}.`;
  return error.code === 'limit'
    ? refusal('input.limit', message, 'Split the work into smaller calls.')
    : refusal('input.invalid', message, 'Correct the call and try again.');
}
