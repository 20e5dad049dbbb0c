import { AGENTS, type Route, type RouteRequest, route } from '../http/route.ts';
import { JsonObject } from '../http/schemas.ts';
import { agentCard } from './card.ts';

/** A patch number does not count. */
const versionOf = ({ context }: RouteRequest): string | undefined =>
  context.req.header('a2a-version')?.split('.', 2).join('.') || undefined;

export const a2aRoutes: Route[] = [
  route({
    name: 'agentCard',
    method: 'GET',
    path: '/.well-known/agent-card.json',
    summary: 'The A2A agent card. Without an A2A-Version header it is in the form of 0.3.',
    roles: 'public',
    response: JsonObject,
    handle: async (request) => ({ ...agentCard(request.service, versionOf(request) ?? '0.3') }),
  }),
  route({
    name: 'a2a',
    method: 'POST',
    path: '/a2a',
    summary: 'A2A 1.0 and 0.3 over JSON-RPC. A streaming method answers with server-sent events.',
    roles: AGENTS,
    body: JsonObject,
    response: JsonObject,
    holds: true,
    handle: async (request) => (await import('./rpc.ts')).answerRpc(request, versionOf(request)),
  }),
];
