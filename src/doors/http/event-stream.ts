import { once } from 'node:events';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { RouteRequest } from './route.ts';

/** Proxies drop a connection that is silent for a minute or so. */
const HEARTBEAT_MS = 15_000;

export interface ServerEvent {
  event: string;
  data: unknown;
  id?: string | undefined;
}

/**
 * Answers with server-sent events, at the pace of the reader. `events` must end soon after its signal aborts. If it
 * throws, the last event is an `error`.
 */
export async function streamEvents(
  request: RouteRequest,
  events: (signal: AbortSignal) => AsyncIterable<ServerEvent>,
): Promise<Response> {
  const { outgoing } = request.context.env;
  const signal = request.signal();
  // The last header keeps nginx from holding events back.
  outgoing.writeHead(200, {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  outgoing.flushHeaders();
  const heartbeat = setInterval(() => outgoing.writableNeedDrain || outgoing.write(':\n\n'), HEARTBEAT_MS);
  const send = ({ event, data, id }: ServerEvent): boolean =>
    outgoing.write(`event: ${event}\n${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`);
  try {
    for await (const event of events(signal)) if (!send(event)) await once(outgoing, 'drain', { signal });
  } catch (error) {
    if (!signal.aborted) send({ event: 'error', data: (await request.refusalFor(error)).body });
  } finally {
    clearInterval(heartbeat);
    outgoing.end();
  }
  return RESPONSE_ALREADY_SENT;
}
