import { SallyportError } from '../../core/errors.ts';
import { nearest } from '../../core/nearest.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import type { HookInput, Host } from './host.ts';

export const HOSTS: Host[] = [claudeCode, codex, gemini, cursor, copilot];
export const HOST_NAMES = HOSTS.map(({ name }) => name);

export function hostNamed(name: string): Host {
  const host = HOSTS.find((candidate) => candidate.name === name.toLowerCase());
  if (host) return host;
  const closest = HOST_NAMES.find((known) => known.startsWith(name)) ?? nearest(name, HOST_NAMES);
  throw new SallyportError(
    'usage',
    `There is no host "${name}". Did you mean "${closest}"? The hosts are ${HOST_NAMES.join(', ')}.`,
  );
}

/** Other hosts load Claude Code's settings too, and there "ask" may simply run the tool. */
export function actualHost(configured: Host, input: HookInput): Host {
  if (configured !== claudeCode) return configured;
  if ('cursor_version' in input || 'workspace_roots' in input) return cursor;
  if ('turn_id' in input) return codex;
  if (/^(Before|After)Tool$/.test(String(input.hook_event_name))) return gemini;
  return 'toolName' in input || ('timestamp' in input && !('tool_use_id' in input)) ? copilot : configured;
}
