import { randomUUID } from 'node:crypto';
import { SendMessageRequest } from '@a2a-js/sdk';
import { Client, ClientFactory, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import { LegacyJsonRpcTransport, parseLegacyAgentCard } from '@a2a-js/sdk/compat/v0_3/client';
import { vi } from 'vitest';
import { startServer } from '../../src/server.ts';
import { signIn } from './service.mjs';

export const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

export const calling = (when, tool, args = {}) => ({ when, calls: [{ tool, args }] });

const SCRIPT = [
  calling('send', 'send', { note: '{{input}}' }),
  calling('hang', 'hang', { note: '{{input}}' }),
  calling('remember', 'remember_fact', { key: 'secret', value: '{{input}}' }),
  calling('recall', 'recall_facts'),
  calling('forever', 'calculate', { expression: '{{turn}} + 1' }),
  calling('forever', 'calculate', { expression: '{{turn}} + 1' }),
  calling('forever', 'calculate', { expression: '{{turn}} + 1' }),
  calling('forever', 'calculate', { expression: '{{turn}} + 1' }),
  { when: 'break', error: 'No route to http://models.internal/v1' },
  { text: 'Got {{result}}|{{input}}|{{history}}' },
];

/** An agent whose `send` needs review, and whose `hang` lasts until it is released or cancelled. Calls go by their input. */
export function testAgent() {
  const sent = [];
  const hanging = new Map();
  const tool = (name, execute) => ({ name, description: name, inputSchema: { type: 'object' }, execute });
  const send = tool('send', ({ note }) => sent.push(note) && 'sent');
  const hang = tool('hang', ({ note }, { signal }) => new Promise((release) => hanging.set(note, { signal, release })));
  const options = {
    port: 0,
    logLevel: 'silent',
    model: { script: SCRIPT },
    tools: [send, hang, 'calculate', '*_fact*'],
    policy: { version: 1, tools: { allow: ['hang'] }, agents: { default: { budget: { steps: 3 } } } },
  };
  const hung = (note) => soon(() => hanging.get(note) ?? Promise.reject(new Error(`${note} has not begun`)));
  return { options, hung, timesSent: (note) => sent.filter((each) => each === note).length };
}

export async function served(options) {
  const server = await startServer(options);
  const { admin, withKey } = await signIn(server);
  return { server, admin, withKey, ada: await withKey('ada', 'agent'), bob: await withKey('bob', 'agent') };
}

/** The official client, for A2A 1.0 or 0.3. */
export async function a2aClient(url, { key }, version = '1.0') {
  const fetchImpl = (address, init) => {
    const headers = new Headers(init?.headers);
    headers.set('authorization', `Bearer ${key}`);
    return fetch(address, { ...init, headers });
  };
  if (version === '1.0')
    return new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] }).createFromUrl(url);
  const card = await (await fetch(`${url}/.well-known/agent-card.json`)).json();
  return new Client(new LegacyJsonRpcTransport({ endpoint: card.url, fetchImpl }), parseLegacyAgentCard(card));
}

export const saying = (text, more = {}, configuration = {}) =>
  SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...more },
    configuration,
  });
