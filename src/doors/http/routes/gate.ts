import { z } from 'zod';
import type { ToolCall } from '../../../core/call.ts';
import { SallyportError } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Provenance } from '../../../gate/session-memory.ts';
import { notFound } from '../errors.ts';
import { HTTP_LIMITS } from '../limits.ts';
import { AGENTS, ANY_ROLE, type Route, type RouteRequest, route } from '../route.ts';
import { JsonObject, TextFinding, text, Verdict } from '../schemas.ts';

/** Strict, since a call whose `args` were misspelled would be judged without them. */
const Call = z
  .strictObject({
    tool: text(1024).min(1),
    args: JsonObject.optional(),
    cwd: text(LIMITS.pathChars).optional(),
    callId: text(1024).optional().describe('Asking again with it gives the same answer until the call completes.'),
    session: text(1024).optional(),
    user: z.string().optional().describe("Ignored: the user is the key's."),
  })
  .meta({ id: 'Call' });

async function callOf(given: z.infer<typeof Call>, { service, caller: { user } }: RouteRequest): Promise<ToolCall> {
  return { ...given, user, session: given.session ?? (await service.defaultSession(user)) };
}

const common = { method: 'POST', maxBytes: HTTP_LIMITS.callBodyBytes } as const;

export const gateRoutes: Route[] = [
  route({
    ...common,
    name: 'check',
    path: '/v1/check',
    summary: 'Judge a call. Nothing is recorded.',
    roles: ANY_ROLE,
    body: Call,
    response: Verdict,
    async handle(request) {
      const verdict = await request.service.pipeline.check(await callOf(request.body, request));
      request.decided(verdict);
      return verdict;
    },
  }),
  route({
    ...common,
    name: 'authorize',
    path: '/v1/authorize',
    summary: 'Judge and record a call, and claim its approval if it has one. Execute it only if it is authorized.',
    roles: AGENTS,
    body: Call,
    response: z.object({
      status: z.enum(['authorized', 'denied', 'pending']),
      verdict: Verdict,
      ticket: z.string().optional(),
      approvalId: z.string().optional(),
      reason: z.string().optional().describe('Why it may not run, in words that are safe to give to the model.'),
    }),
    async handle(request) {
      const authorization = await request.service.pipeline.authorize(await callOf(request.body, request));
      request.decided(authorization.verdict);
      return authorization;
    },
  }),
  route({
    ...common,
    name: 'complete',
    path: '/v1/complete',
    summary: 'Record how an authorised call ended, and get its result after screening.',
    roles: AGENTS,
    body: z.strictObject({ ticket: text(100), result: z.unknown().optional(), error: z.unknown().optional() }),
    response: z.object({ result: z.unknown().optional() }),
    async handle({ service, caller, body: { ticket, ...outcome } }) {
      const stored = await service.store.provenanceOf(ticket);
      if (!stored || (JSON.parse(stored) as Provenance).session.user !== caller.user) throw notFound('open ticket');
      try {
        return { result: await service.pipeline.complete(ticket, outcome) };
      } catch (error) {
        throw error instanceof SallyportError && error.code === 'usage' ? notFound('open ticket') : error;
      }
    },
  }),
  route({
    ...common,
    name: 'screen',
    path: '/v1/screen',
    summary: "Screen a text. With the call that gave it, also note what the call's session has seen.",
    roles: ANY_ROLE,
    body: z.strictObject({ text: z.string(), call: Call.optional() }),
    response: z.object({
      action: z.enum(['allow', 'warn', 'rewrite', 'block']),
      text: z.string(),
      findings: z.array(TextFinding),
    }),
    async handle(request) {
      const { text, call } = request.body;
      return request.service.pipeline.screen(text, call && (await callOf(call, request)));
    },
  }),
];
