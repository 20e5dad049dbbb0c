import { SallyportError } from '../../core/errors.ts';
import { isRecord } from '../../core/text.ts';
import { type Connect, OwnRequests, type Server } from './link.ts';
import { OWN_INFO } from './merging.ts';
import {
  CODES,
  type Fields,
  failure,
  isRequest,
  META,
  notification,
  SESSION_REVISION,
  STATELESS_REVISION,
} from './message.ts';

/** Long enough for a package runner to fetch the server. */
const PATIENCE_MS = 60_000;
const STATELESS = { _meta: { [META.version]: STATELESS_REVISION, [META.capabilities]: {}, [META.client]: OWN_INFO } };

/** Connects to a server of either revision just to list its tools. It rejects with what the server did. */
export async function listTools(connect: Connect): Promise<Fields[]> {
  const requests = new OwnRequests((message) => server.send(message));
  let ending: string | undefined;
  const server: Server = connect({
    receive(message) {
      if (!requests.takes(message) && isRequest(message))
        server.send(failure(message.id, CODES.noMethod, 'Method not found.'));
    },
    closed(reason) {
      ending = `The server ${reason}.`;
      requests.end();
    },
  });
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const hello = { protocolVersion: SESSION_REVISION, capabilities: {}, clientInfo: OWN_INFO };
    const greeting = await requests.request('initialize', hello, signal);
    if (greeting?.result) server.send(notification('notifications/initialized'));
    const tools = await requests.list('tools/list', 'tools', greeting?.result ? {} : STATELESS, signal);
    if (tools) return tools.filter(isRecord);
    throw new SallyportError('usage', ending ?? String(greeting?.error?.message ?? 'The server listed no tools.'));
  } finally {
    await server.close();
  }
}
