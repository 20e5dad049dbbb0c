import { isV1JsonRpcMethod } from '@a2a-js/sdk/compat/v0_3';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import {
  A2A_ERROR_CODE,
  A2AError,
  RequestMalformedError,
  toJsonRpcError,
  VersionNotSupportedError,
} from '@a2a-js/sdk/errors';
import { JsonRpcTransportHandler, ServerCallContext } from '@a2a-js/sdk/server';
import { isRecord } from '../../core/text.ts';
import { streamEvents } from '../http/event-stream.ts';
import type { RouteRequest } from '../http/route.ts';
import { VERSIONS } from './card.ts';
import { TaskHandler } from './handler.ts';

type Json = Record<string, unknown>;

/** The SDK reads and writes both versions' JSON-RPC. A failure that is not the protocol's is told as on any route. */
export async function answerRpc(request: RouteRequest<Json>, given: string | undefined): Promise<Json | Response> {
  const { body } = request;
  // No header means 0.3, but no method of 1.0 can be mistaken for one of those.
  const version = given ?? (typeof body.method === 'string' && isV1JsonRpcMethod(body.method) ? '1.0' : '0.3');
  const id = typeof body.id === 'string' || typeof body.id === 'number' ? body.id : null;
  const refusal = (error: unknown): Json => {
    const { data, ...plain } = toJsonRpcError(error);
    return { jsonrpc: '2.0', id, error: version === '0.3' ? plain : { ...plain, data } };
  };
  if (!VERSIONS.includes(version))
    return refusal(new VersionNotSupportedError(`The versions of A2A here are ${VERSIONS.join(' and ')}.`));

  const handler = new TaskHandler(request);
  const transport = new (version === '0.3' ? LegacyJsonRpcTransportHandler : JsonRpcTransportHandler)(handler);
  const answer = (await transport.handle(body, new ServerCallContext())) as unknown as Json | AsyncGenerator<Json>;
  if (!(Symbol.asyncIterator in answer)) {
    if (handler.failure) throw handler.failure;
    // What is left is the SDK stumbling over the request, and its words would be those of a TypeError.
    const isInternal = isRecord(answer.error) && answer.error.code === A2A_ERROR_CODE.INTERNAL_ERROR;
    return isInternal ? refusal(new RequestMalformedError('The parameters are not valid.')) : answer;
  }

  // A request that is refused outright gets no stream.
  const first = await answer.next().catch((error) => (error instanceof A2AError ? error : Promise.reject(error)));
  if (first instanceof A2AError) return refusal(first);
  return streamEvents(request, async function* () {
    try {
      if (!first.done) yield { event: 'message', data: first.value };
      for await (const data of answer) yield { event: 'message', data: withFinal(data) };
    } catch (error) {
      const told = error instanceof A2AError ? error : new Error((await request.refusalFor(error)).type);
      yield { event: 'error', data: refusal(told) };
    }
  });
}

/** In 0.3 the last event of a stream says that it is, and the SDK does not know that a review ends ours. */
function withFinal(data: Json): Json {
  const { result } = data;
  const isHeld = isRecord(result) && isRecord(result.status) && result.status.state === 'auth-required';
  return isHeld && result.kind === 'status-update' ? { ...data, result: { ...result, final: true } } : data;
}
