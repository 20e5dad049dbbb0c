import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { createTools, ToolError } from '../../src/tools.ts';
import { project } from './gates.ts';

/** The gate stops nothing, so only a tool's own limits are left. */
export const REPORT = { mode: 'report' };

/** The tools in a scratch project, under this policy. */
export async function toolsIn(policy = {}, { scratch = project(), gate: gateOptions = {}, ...options } = {}) {
  const gate = await scratch.gate({ policy: { version: 1, ...policy }, store: 'memory', ...gateOptions });
  const logged = [];
  const toolbox = await createTools(gate, { log: (line) => logged.push(line), ...options });
  onTestFinished(() => toolbox.close().then(gate.close));
  const failure = async (...call) => {
    const error = await toolbox.call(...call).then(
      (result) => expect.fail(`It gave ${JSON.stringify(result)}`),
      (thrown) => thrown,
    );
    expect(error).toBeInstanceOf(ToolError);
    return error;
  };
  return { ...scratch, ...toolbox, gate, logged, failure };
}

export async function listen(handle, server = createServer()) {
  const requests = [];
  server.on('request', (request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { port: server.address().port, requests };
}

export const PUBLIC_ADDRESS = '93.184.216.34';

/** A stand-in for the internet: whatever address is dialled, the test's own server answers. */
export async function web(handle, resolve = () => [PUBLIC_ADDRESS], server = undefined) {
  const { port, requests } = await listen(handle, server);
  const dialled = [];
  const network = {
    resolve: async (host) => resolve(host),
    async connect(address, wanted) {
      dialled.push(`${address} ${wanted}`);
      const socket = connect(port, '127.0.0.1');
      await once(socket, 'connect');
      return socket;
    },
  };
  return { network, dialled, requests };
}
