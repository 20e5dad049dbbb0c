import type { ToolCall } from '../../core/call.ts';
import { messageOf, SallyportError } from '../../core/errors.ts';
import { expectOptions } from '../../core/options.ts';
import { isRecord } from '../../core/text.ts';
import type { Gate, RunResult } from '../../gate/api.ts';
import { createGate, insideOf, type OpenGate } from '../../gate/create-gate.ts';
import { explain } from '../../gate/explain.ts';
import type { StoredAnswer } from '../../store/approvals.ts';
import type { GuardedTool } from '../../tools/api.ts';
import { type InsideTool, insideTool } from '../../tools/toolbox.ts';
import { type AskedCall, AskedCalls } from './asked-calls.ts';
import type { AdapterOptions } from './options.ts';

export const EDITED =
  'Sallyport: This call has not run, because its arguments are not those that were put to the reviewer. Make it again as a new call.';
const TAKEN =
  'Sallyport: This call has not run again: its approval was for one run, which has already started. Check its outcome before you ask again.';
const UNKNOWN_ANSWER = "Sallyport: This call has not run, because the reviewer's answer could not be recorded.";

/** What the model is to be told: the screened result, or else why there is none. */
export type Shown = { result: unknown; failure?: undefined } | { failure: string; error?: unknown };

let sharedGate: Promise<Gate> | undefined;
const ASKED = new WeakMap<OpenGate, AskedCalls>();

/** A mistake in the policy is thrown to the application, until it is mended. */
function defaultGate(): Promise<Gate> {
  sharedGate ??= createGate().catch((error) => {
    sharedGate = undefined;
    throw error;
  });
  return sharedGate;
}

export function refusalText({ verdict, reason }: Pick<RunResult, 'verdict' | 'reason'>): string {
  return `${verdict.decision === 'deny' ? 'Sallyport denied this call.' : 'Sallyport:'} ${reason}`;
}

/** What every framework needs of the gate: to ask before a call, to hear a person's answer, and to run the call. */
export class Adapter<Context> {
  readonly ownTools: GuardedTool[];
  readonly #options: AdapterOptions<Context>;
  readonly #framework: string;
  readonly #insides: Map<string, InsideTool | undefined>;
  readonly #gate: Gate | undefined;

  constructor(framework: string, options: AdapterOptions<Context>) {
    expectOptions(options, ['gate', 'toolbox', 'session', 'user']);
    this.#framework = framework;
    this.#options = options;
    this.ownTools = options.toolbox?.tools ?? [];
    this.#insides = new Map(this.ownTools.map((tool) => [tool.name, insideTool(tool)]));
    this.#gate = options.gate ?? [...this.#insides.values()][0]?.gate;
    if (this.#gate) insideOf(this.#gate);
  }

  async open(): Promise<OpenGate> {
    return insideOf(this.#gate ?? (await defaultGate()));
  }

  /** The user's tools, and the toolbox's in the framework's form. */
  withOwnTools<Tool>(tools: Tool[], nameOf: (tool: Tool) => string, convert: (tool: GuardedTool) => Tool): Tool[] {
    const twin = tools.map(nameOf).find((name) => this.#insides.has(name));
    if (twin !== undefined)
      throw new SallyportError(
        'usage',
        `The toolbox also has a tool named ${twin}. Leave it out with its option "only".`,
      );
    return [...tools, ...this.ownTools.map(convert)];
  }

  /** `given` has what the framework itself knows, which the options overrule. */
  callOf(tool: string, input: unknown, context: Context, given: Omit<ToolCall, 'tool' | 'args'>): ToolCall {
    const [session, user] = [this.#options.session, this.#options.user].map((option) =>
      typeof option === 'function' ? option(context) : option,
    );
    const args = isRecord(input) ? input : input === undefined ? {} : { input };
    return { cwd: this.#insides.get(tool)?.cwd, ...given, tool, args, session: session ?? given.session, user };
  }

  /** For a new call. Gives the reason if a person must be asked. `toolAsks` is the tool's own wish for one. */
  async ask(call: ToolCall, toolAsks = false): Promise<string | undefined> {
    const { pipeline } = await this.open();
    const { decision, enforced } = await pipeline.check(call);
    if (decision === 'deny' && enforced) return this.#unasked(call);
    const held = decision === 'review' && enforced ? await pipeline.authorize(call) : undefined;
    if (held?.status === 'pending') return this.hold(call, held.approvalId, explain(held.verdict));
    if (held?.status === 'denied' || !toolAsks) return this.#unasked(call);
    return this.hold(call, undefined, `${call.tool} asks for approval.`);
  }

  async hold(call: ToolCall, approvalId: string | undefined, reason: string): Promise<string> {
    await (await this.#asked()).note(call, approvalId);
    return `Sallyport: ${reason}`;
  }

  async wasAsked(call: ToolCall): Promise<boolean> {
    return (await this.#asked()).has(call);
  }

  /** Passes on the yes of the framework's reviewer. Gives the reason if it does not count for this call. */
  async approve(call: ToolCall): Promise<string | undefined> {
    const asked = await this.#take(call);
    if (typeof asked === 'string') return { edited: EDITED, taken: TAKEN, failed: UNKNOWN_ANSWER }[asked];
    await this.#answer(asked, { approved: true });
    return undefined;
  }

  /** Passes on a no, and gives it in words for the model. */
  async reject(call: ToolCall, reason: string | undefined): Promise<string> {
    const asked = await this.#take(call);
    // The gate gives a rejection once. Taking it here lets the person be asked anew about the same call.
    if (typeof asked === 'object' && (await this.#answer(asked, { approved: false, reason })))
      await (await this.open()).pipeline.authorize(call);
    return `Sallyport: The reviewer said no${reason ? `: ${reason}` : '.'} Do not repeat this call or work around it.`;
  }

  /** `isApproved` says that the framework's reviewer has said yes, if they were asked. */
  async run(call: ToolCall, isApproved: boolean, execute: (args: Record<string, unknown>) => unknown): Promise<Shown> {
    const objection = isApproved ? await this.approve(call) : undefined;
    if (objection) return { failure: objection };
    const own = this.#insides.get(call.tool);
    const run = await (own ? own.run(call.args ?? {}, call) : (await this.open()).pipeline.run(call, execute));
    if (run.status === 'failed') return { failure: messageOf(run.error), error: run.error };
    if (run.status !== 'done') return { failure: refusalText(run) };
    const isWithheld = run.screened?.some(({ action }) => action === 'block');
    return isWithheld ? { failure: `The call has run, so do not repeat it. ${run.result}` } : { result: run.result };
  }

  async #take(call: ToolCall): Promise<Awaited<ReturnType<AskedCalls['take']>> | 'failed'> {
    return (await this.#asked()).take(call).catch(() => 'failed' as const);
  }

  /** It fails if the request was answered elsewhere, has expired or is a service's to answer. The gate then says so. */
  async #answer(asked: AskedCall | undefined, answer: Omit<StoredAnswer, 'by'>): Promise<boolean> {
    if (asked?.approvalId === undefined) return false;
    const { pipeline } = await this.open();
    return pipeline.answer(asked.approvalId, { ...answer, by: this.#framework }).then(
      () => true,
      () => false,
    );
  }

  /** If the store is down, `run` refuses the call. */
  async #unasked(call: ToolCall): Promise<undefined> {
    await (await this.#asked()).forget(call).catch(() => {});
  }

  async #asked(): Promise<AskedCalls> {
    const open = await this.open();
    const asked = ASKED.get(open) ?? new AskedCalls(async () => (await open.store()).documents);
    ASKED.set(open, asked);
    return asked;
  }
}

/** The input that a tool takes, from the arguments that were checked. */
export function inputLike(given: unknown, args: Record<string, unknown>): unknown {
  return isRecord(given) ? args : args.input;
}
