import { resolve } from 'node:path';
import type { PreparedCall, ToolCall } from '../core/call.ts';
import { SallyportError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { isRecord } from '../core/text.ts';

const NAME_CHARS = 1024;

/** Checks a call's shape and size, and copies its arguments. Throws if it cannot be judged. */
export function prepareCall(call: ToolCall, defaults: { cwd: string; user: string }): PreparedCall {
  if (!isRecord(call) || typeof call.tool !== 'string' || call.tool === '')
    throw invalid('a call needs the name of a tool');
  const { tool, args = {}, cwd, callId, session, user = defaults.user, signal } = call;
  for (const [name, value] of Object.entries({ tool, cwd, callId, session, user })) {
    if (value !== undefined && (typeof value !== 'string' || value.includes('\0')))
      throw invalid(`${name} must be text`);
    if (value && value.length > (name === 'cwd' ? LIMITS.pathChars : NAME_CHARS))
      throw new SallyportError('limit', `${name} is too long`);
  }
  if (!isRecord(args)) throw invalid('args must be an object');
  const copied = copy(args, 0, { chars: 0, values: 0 }) as Record<string, unknown>;
  return {
    tool,
    args: copied,
    cwd: cwd ? resolve(defaults.cwd, cwd) : defaults.cwd,
    callId: callId || undefined,
    session,
    user,
    signal,
  };
}

function invalid(reason: string): SallyportError {
  return new SallyportError('usage', reason);
}

function copy(value: unknown, depth: number, used: { chars: number; values: number }): unknown {
  if (typeof value === 'string') used.chars += value.length;
  if (used.chars > LIMITS.argumentChars)
    throw new SallyportError('limit', `the arguments hold more than ${LIMITS.argumentChars} characters`);
  if (++used.values > LIMITS.argumentValues)
    throw new SallyportError('limit', `the arguments hold more than ${LIMITS.argumentValues} values`);
  if (depth > LIMITS.argumentDepth)
    throw new SallyportError('limit', `the arguments are nested more than ${LIMITS.argumentDepth} levels deep`);
  if (value === null || ['string', 'number', 'boolean', 'undefined'].includes(typeof value)) return value;
  if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1, used));
  if (value instanceof Date) return new Date(value);
  if (Object.prototype.toString.call(value) !== '[object Object]') throw invalid('the arguments must be JSON data');
  return Object.fromEntries(
    Object.entries(value as object).map(([key, item]) => [copy(key, depth, used), copy(item, depth + 1, used)]),
  );
}
