import type { PreparedCall, ToolCall } from '../../core/call.ts';
import { messageOf, SallyportError } from '../../core/errors.ts';
import { isRecord } from '../../core/text.ts';
import { type Screened, unscreened } from '../../inspect/text/guards/pipeline.ts';
import type { Admission } from '../admission.ts';
import type { Outcome } from '../api.ts';
import type { Ending } from '../authority.ts';
import { asScreening, checkStage, type Guardrails, type Channel as Stage } from '../guardrails.ts';
import type { Recorder } from '../recorder.ts';
import type { ShownOutcome } from '../runner.ts';
import { errorLike, type ResultOptions } from '../screener.ts';
import { type Channel, onWire } from './channel.ts';
import { fromWire, type WireScreened } from './wire.ts';

interface Source {
  call?: PreparedCall | undefined;
  ticket?: string;
  stage?: Stage;
  options?: ResultOptions;
}

const withheld = (error: unknown): Screened =>
  unscreened(new SallyportError('store', `the gate's service failed: ${messageOf(error).replace(/\.$/, '')}`));

const isAbsent = (value: unknown): boolean => value === undefined || value === null;

/** What a remote gate does after a call. A result that the service has not screened is withheld. */
export class RemoteResults {
  readonly #channel: Channel;
  readonly #recorder: Recorder;
  readonly #prepare: (call: ToolCall) => PreparedCall;

  constructor(channel: Channel, recorder: Recorder, prepare: (call: ToolCall) => PreparedCall) {
    this.#channel = channel;
    this.#recorder = recorder;
    this.#prepare = prepare;
  }

  readonly guardrails: Guardrails = {
    check: async (stage, text) => {
      checkStage(stage);
      if (typeof text !== 'string') throw new SallyportError('usage', 'check takes a stage and a string.');
      return asScreening(await this.screen(text, { stage }));
    },
    // What a later chunk could change is known only to the service, so all of it is held back.
    async *stream(stage, chunks) {
      let text = '';
      for await (const chunk of chunks) text += chunk;
      yield await this.check(stage, text);
    },
  };

  screen(value: unknown, { call, ticket, ...fields }: Source): Promise<Screened> {
    const reply =
      call && !ticket
        ? this.#channel.postAbout<WireScreened>('screen', call, call.origin, { ...fields, value })
        : this.#channel.post<WireScreened>('screen', { ...fields, value, ticket, call: call && onWire(call) });
    return reply.then((screened) => fromWire(screened, value)).catch(withheld);
  }

  async end({ ticket, judgement }: Admission, outcome: Outcome | 'unconfirmed'): Promise<ShownOutcome> {
    if (outcome === 'unconfirmed') return this.#record(ticket, judgement.call, outcome).then(() => ({ screened: [] }));
    return this.#end(outcome, { ticket, call: onWire(judgement.call) }).catch((failure): ShownOutcome => {
      const { value, findings: screened } = withheld(failure);
      return isAbsent(outcome.error) ? { result: value, screened } : { error: new Error(String(value)), screened };
    });
  }

  async complete<Result>(ticket: string, outcome: Outcome<Result>): Promise<Result | undefined> {
    if (typeof ticket !== 'string' || !isRecord(outcome))
      throw new SallyportError('usage', 'complete takes a ticket and { result } or { error }.');
    return (await this.#end(outcome, { ticket })).result as Result | undefined;
  }

  finish({ ticket, judgement }: Admission, outcome: Ending): Promise<void> {
    return this.#record(ticket, judgement.call, outcome);
  }

  async completeCall(
    call: ToolCall,
    error: unknown,
    output?: { value: unknown } & ResultOptions,
  ): Promise<Screened | undefined> {
    const { value, ...options } = output ?? {};
    const fields = { error: isAbsent(error) ? undefined : messageOf(error), value, options: output && options };
    const reply = await this.#channel.postAbout<WireScreened>('report', this.#prepare(call), undefined, fields);
    return output && fromWire(reply, value);
  }

  async #end({ result, error }: Outcome, fields: { ticket: string; call?: object }): Promise<ShownOutcome> {
    const message = error instanceof Error ? error.message : error;
    const shown = await this.#channel.post<ShownOutcome>('end', { ...fields, result, error: message });
    const { screened } = shown;
    const failure = isAbsent(error) ? undefined : errorLike(error, shown.error ?? message);
    const ending =
      failure === undefined ? { status: 'done' as const } : { status: 'failed' as const, error: messageOf(failure) };
    this.#recorder.tell('onCallCompleted', () => ({
      ticket: fields.ticket,
      ...ending,
      ...(screened.length > 0 && { screened }),
    }));
    return { result: shown.result === undefined ? result : shown.result, error: failure, screened: [...screened] };
  }

  async #record(ticket: string, call: PreparedCall, outcome: Ending): Promise<void> {
    const ending =
      typeof outcome === 'string' || isAbsent(outcome.error)
        ? outcome
        : { ...outcome, error: messageOf(outcome.error) };
    await this.#channel
      .post('finish', { ticket, call: onWire(call), ending })
      .catch((error) => this.#recorder.notice(`An outcome was not recorded: ${messageOf(error)}`));
  }
}
