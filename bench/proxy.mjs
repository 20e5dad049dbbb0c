import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { installPackage } from './peer.mjs';
import { heading, ms, quantile, row, timed } from './report.mjs';

const PEER = '@civic/passthrough-mcp-server@0.12.1';
const PEER_PROXY = `
import { PassthroughContext } from '@civic/passthrough-mcp-server';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
const [command, ...args] = process.argv.slice(2);
await new PassthroughContext().connect(new StdioServerTransport(), new StdioClientTransport({ command, args, stderr: 'ignore' }));
`;
const SERVER = [process.execPath, resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js')];
const WARM_UP = 3000;
const TURNS = 20;
const CALLS_PER_TURN = 250;
const LONG_RUN = [20_000, 40_000, 60_000, 80_000, 100_000];

async function connect([command, ...args], { cwd, env }) {
  const transport = new StdioClientTransport({ command, args, cwd, env, stderr: 'ignore' });
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport);
  await client.listTools();
  let calls = 0;
  async function call() {
    const message = `message ${calls++}`;
    const { content } = await client.callTool({ name: 'echo', arguments: { message } });
    if (content[0].text !== `Echo: ${message}`) throw new Error(`Unexpected result: ${content[0].text}`);
  }
  async function callUntil(count) {
    while (calls < count) await call();
  }
  const megabytes = () => Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(transport.pid)])) / 1024);
  return { call, callUntil, megabytes, close: () => client.close(), times: [] };
}

export async function run({ clean }) {
  heading(`MCP proxy over stdio, audit on (peer ${PEER})`);
  const peer = installPackage(PEER, PEER_PROXY);
  const policy = clean.write(join(clean.base, 'proxy.yaml'), 'version: 1\ntools:\n  allow: [echo]\n');
  const ourProxy = [process.execPath, resolve('dist/sallyport.cjs'), 'mcp', 'proxy', '--policy', policy, '--'];
  const routes = await Promise.all(
    [[], ourProxy, [process.execPath, peer.entry]].map((proxy) => connect([...proxy, ...SERVER], clean)),
  );
  const [direct, ours, theirs] = routes;
  try {
    for (const route of routes) await route.callUntil(WARM_UP);
    for (let turn = 0; turn < TURNS; turn++) {
      for (const { call, times } of routes)
        for (let i = 0; i < CALLS_PER_TURN; i++) times.push((await timed(call)).elapsed);
    }
    const added = ({ times }, q) => ms(quantile(times, q) - quantile(direct.times, q));
    row('a call with no proxy, median', ms(quantile(direct.times, 0.5)));
    row('added at the median', added(ours, 0.5), added(theirs, 0.5));
    row('added at p99', added(ours, 0.99), added(theirs, 0.99));
    for (const count of LONG_RUN) {
      await Promise.all([ours.callUntil(count), theirs.callUntil(count)]);
      row(`resident memory after ${count} calls`, `${ours.megabytes()} MB`, `${theirs.megabytes()} MB`);
    }
  } finally {
    await Promise.all(routes.map((route) => route.close()));
    peer.remove();
  }
}
