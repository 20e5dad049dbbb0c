import { writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { systemCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { decodeText } from '../core/text.ts';
import { hostNamed } from '../doors/hook/hosts.ts';
import { blocked, describeFailure, type HookResponse, runHook } from '../doors/hook/run-hook.ts';
import { programPath } from './self.ts';

/** Below every host's time-out, after which the host would let the call through. */
const DEADLINE_MS = 20_000;

export async function hook(name: string, { policy }: { policy?: string | undefined }): Promise<never> {
  const host = hostNamed(name);
  const late = (): never => respond(blocked(host, `no verdict within ${DEADLINE_MS / 1000} seconds`));
  process.on('uncaughtException', (error) => respond(blocked(host, describeFailure(error))));
  setTimeout(late, DEADLINE_MS);

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > LIMITS.hookInputBytes)
      respond(blocked(host, `the hook's input is larger than ${LIMITS.hookInputBytes} bytes`));
    chunks.push(chunk);
  }
  const response = await runHook(decodeText(Buffer.concat(chunks)), {
    host,
    policy,
    codeFolder: dirname(programPath()),
    env: process.env,
  });
  // The timer cannot fire during synchronous work.
  return process.uptime() * 1000 > DEADLINE_MS ? late() : respond(response);
}

function respond({ stdout, stderr, exitCode }: HookResponse): never {
  writeFully(1, stdout);
  writeFully(2, stderr);
  process.exit(exitCode);
}

function writeFully(descriptor: number, text: string): void {
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(descriptor, rest));
    } catch (error) {
      if (systemCode(error) !== 'EAGAIN') process.exit(2);
    }
  }
}
