import { spawn } from 'node:child_process';
import { systemCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { writeJson } from './json.ts';
import { lineSplitter } from './lines.ts';
import type { Connect } from './link.ts';
import { readFromServer } from './message.ts';

const GRACE_MS = 1500;
/** A process that the server left behind can keep its output open for ever. */
const DRAIN_MS = 500;

export interface ChildSpec {
  command: string;
  args: string[];
  env?: Record<string, string> | undefined;
  cwd?: string | undefined;
}

/** A server that is started here, and speaks over its standard input and output. */
export function childServer({ command, args, env, cwd }: ChildSpec): Connect {
  return (client) => {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^SALLYPORT_(?:MCP_|(?:STORE|KEY|URL)$)/.test(name),
    );
    const child = spawn(command, args, {
      cwd,
      env: { ...Object.fromEntries(inherited), ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const stop = (): unknown => child.kill('SIGTERM');
    process.once('exit', stop);
    let fault: string | undefined;
    const split = lineSplitter(LIMITS.mcpMessageBytes, (line) => {
      if (line === undefined) {
        // Nobody can tell which request that answered, so all must end.
        fault = `sent a message of more than ${LIMITS.mcpMessageBytes} bytes`;
        stop();
      } else {
        const messages = readFromServer(line);
        if (messages.length === 0 && line.trim() !== '') process.stderr.write(`${line}\n`);
        for (const message of messages) client.receive(message);
      }
    });
    child.stdout.on('data', split).on('end', split);
    // Its end is reported once it has closed.
    child.stdin.on('error', () => {});
    child.on('error', (error) => {
      fault ??= systemCode(error) === 'ENOENT' ? `was not found: ${command}` : `could not start (${systemCode(error)})`;
    });
    child.on('exit', () => setTimeout(() => child.stdout.destroy(), DRAIN_MS).unref());
    const ended = new Promise<void>((resolve) => {
      child.on('close', (code, signal) => {
        process.off('exit', stop);
        client.closed(
          fault ?? (signal ? `was ended by ${signal}` : `exited with code ${code}`),
          fault ? 1 : (code ?? (child.killed ? 0 : 1)),
        );
        resolve();
      });
    });
    return {
      send: (message) => void child.stdin.write(`${writeJson(message)}\n`),
      async close(patient) {
        child.stdin.end();
        const timers = patient
          ? []
          : [setTimeout(stop, GRACE_MS), setTimeout(() => child.kill('SIGKILL'), 2 * GRACE_MS)];
        await ended;
        for (const timer of timers) clearTimeout(timer);
      },
    };
  };
}
