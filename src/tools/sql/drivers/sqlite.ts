import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { SqlDriver } from '../driver.ts';
import { EXECUTION_LIMITS } from '../limits.ts';
import { type ChildAnswer, type ChildRequest, serveQueries } from './sqlite-child.ts';

/** The library frees a statement, and its lock on the file, only when it is collected. */
const QUERIES_PER_CHILD = 200;

/** Nothing can interrupt a SQLite query from JavaScript, so each runs in a child process that can be killed. */
export function sqliteDriver(path: string): SqlDriver {
  const url = `${pathToFileURL(path).href}?mode=ro`;
  let idle: { child: ChildProcess; uses: number } | undefined;
  return {
    async query({ sql, params, maxRows, maxBytes, signal, onColumns, onRow, onOverflow }) {
      signal.throwIfAborted();
      const { child, uses } = idle?.child.connected ? idle : { child: startChild(), uses: 0 };
      idle = undefined;
      let isReusable = false;
      try {
        const answer = await ask(child, { url, sql, params, maxRows, maxBytes, heapBytes: EXECUTION_LIMITS.engineBytes }, signal);
        if ('code' in answer) throw Object.assign(new Error(answer.message), { code: answer.code });
        onColumns(answer.columns);
        for (const row of answer.rows) onRow(row);
        if (answer.overflowed) onOverflow();
        // A statement that did not run to its end still holds its lock.
        isReusable = !signal.aborted && uses < QUERIES_PER_CHILD;
      } finally {
        if (isReusable && !idle) idle = { child, uses: uses + 1 };
        else await end(child);
      }
    },
    async close() {
      const child = idle?.child;
      idle = undefined;
      if (child) await end(child);
    },
  };
}

function startChild(): ChildProcess {
  const libsql = createRequire(import.meta.url).resolve('libsql');
  const child = spawn(process.execPath, ['-e', `(${serveQueries})(require, ${JSON.stringify(libsql)})`], {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
    env: { TZ: process.env.TZ, ELECTRON_RUN_AS_NODE: '1' },
  });
  // An idle child must not keep this process alive. During a query, the time limit's timer does.
  child.unref();
  child.channel?.unref();
  return child.on('error', () => {});
}

async function ask(child: ChildProcess, request: ChildRequest, signal: AbortSignal): Promise<ChildAnswer> {
  const settled = new AbortController();
  const options = { signal: AbortSignal.any([signal, settled.signal]) };
  const died = once(child, 'exit', options).then(() => [{ code: 'SQLITE_ERROR', message: 'the engine ended' }]);
  child.send(request);
  const [answer] = await Promise.race([once(child, 'message', options), died]).finally(() => settled.abort());
  return answer;
}

async function end(child: ChildProcess): Promise<void> {
  child.ref();
  if (child.kill('SIGKILL')) await once(child, 'exit');
}
