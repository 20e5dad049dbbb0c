import type { Admission } from '../../gate/admission.ts';
import type { TextFinding } from '../../inspect/text/guards/guard.ts';
import { CALL, CODES, type Fields, failure, fields, type Message, type Request, success } from './message.ts';
import { type Screen, screenListed, screenPart } from './screening.ts';
import type { Guarding } from './tool-calls.ts';

const LISTS: Record<string, string> = {
  'tools/list': 'tools',
  'prompts/list': 'prompts',
  'resources/list': 'resources',
  'resources/templates/list': 'resourceTemplates',
};
const GIVES_CONTENT = /^(?:tools\/call|resources\/read|prompts\/get|tasks\/\w+)$/;
const SAYS_MORE = /^(?:sampling\/createMessage|notifications\/(?:message|progress|tasks(?:\/\w+)?))$/;

export interface Shown {
  response: Message;
  findings: TextFinding[];
}

/** Screens what one server says, before its client hears it. */
export class ServerText {
  readonly #guarding: Guarding;

  constructor(guarding: Guarding) {
    this.#guarding = guarding;
  }

  async response(request: Request, response: Message, admission: Admission | undefined): Promise<Shown> {
    const { method } = request;
    const { result, error } = response;
    if (!error && !GIVES_CONTENT.test(method))
      return {
        response: result ? { ...response, result: await this.#described(method, result) } : response,
        findings: [],
      };

    const failed = Boolean(error || result?.isError || fields(result?.result).isError || result?.error);
    const screen = this.#screen(request, admission, failed);
    const { withheld, part, findings } = await screenPart(fields(error ?? result), screen);
    if (withheld === undefined) return { response: { ...response, [error ? 'error' : 'result']: part }, findings };
    const isToolResult = !error && (method === 'tasks/result' || (method === CALL && !request.params?.task));
    const notice = { content: [{ type: 'text', text: withheld }], isError: true };
    return {
      response: isToolResult ? success(request, notice) : failure(request.id, CODES.internal, withheld),
      findings,
    };
  }

  /** An error that answers no request in particular. */
  async strayError(response: Message): Promise<Message> {
    const { withheld, part } = await screenPart(
      fields(response.error),
      this.#screen({ method: 'error' }, undefined, true),
    );
    if (withheld !== undefined) return failure(null, CODES.internal, withheld);
    return response.error ? { ...response, error: part as NonNullable<Message['error']> } : response;
  }

  /** Screens a server's request to the client's model, or its log, progress or task news. Returns the notice if it is blocked. */
  async message(message: Message): Promise<Message | string> {
    if (!SAYS_MORE.test(message.method ?? '')) return message;
    const { withheld, part } = await screenPart(fields(message.params), this.#screen(message, undefined, false));
    return withheld ?? { ...message, params: part };
  }

  #screen({ method = '', params }: Message, admission: Admission | undefined, failed: boolean): Screen {
    const { gate, origin, caller } = this.#guarding;
    const hides = failed ? 'details' : undefined;
    if (admission) return (value) => gate.screenResult(admission, value, hides);
    const args = { uri: params?.uri, name: params?.name };
    // A task's call was noted when it was admitted, and an error of the protocol is no content.
    const noted = method !== 'resources/read' || failed;
    const aside = !GIVES_CONTENT.test(method);
    return async (value) =>
      gate.screenFrom({ tool: method, args, ...(await caller()) }, value, { hides, noted, aside }, origin);
  }

  async #described(method: string, result: Fields): Promise<Fields> {
    const { gate, origin, caller } = this.#guarding;
    const screen: Screen = (value) =>
      gate.screenDescription(value, async () => ({ tool: method, ...(await caller()) }), origin);
    const key = LISTS[method];
    const items = key === undefined ? undefined : result[key];
    if (key !== undefined && Array.isArray(items)) return { ...result, [key]: await screenListed(items, screen) };
    if (typeof result.instructions !== 'string') return result;
    return { ...result, instructions: (await screen(result.instructions)).value };
  }
}
