import type Database from 'libsql';
import type { SqlColumn, SqlParameter } from '../driver.ts';

export interface ChildRequest {
  url: string;
  sql: string;
  params: SqlParameter[];
  maxRows: number;
  maxBytes: number;
  heapBytes: number;
}

export type ChildAnswer = { columns: SqlColumn[]; rows: unknown[][]; overflowed: boolean } | { code: string; message: string };

/** The whole program of the child process. Its source text is what is run, so it may use nothing from outside itself. */
export function serveQueries(load: NodeJS.Require, libsql: string): void {
  const Connection: typeof Database = load(libsql);
  // A query blocks this thread, so another one ends the process if its parent is gone.
  const watchdog = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 500)`;
  new (load('node:worker_threads').Worker)(watchdog, { eval: true }).unref();

  process.on('message', ({ url, sql, params, maxRows, maxBytes, heapBytes }: ChildRequest) => {
    let database: Database.Database | undefined;
    let answer: ChildAnswer;
    try {
      database = new Connection(url, { timeout: 5000 });
      database.exec(`PRAGMA query_only = 1; PRAGMA hard_heap_limit = ${heapBytes}`);
      const statement = database.prepare(sql).raw(true).safeIntegers(true);
      const columns = statement.columns().map(({ name, type }) => ({ name, type: type?.toLowerCase() }));
      // The library would bind every number as a real, and cannot bind a boolean.
      const values = params.map((value) => (typeof value === 'boolean' || Number.isSafeInteger(value) ? BigInt(value as number) : value));
      const rows: unknown[][] = [];
      let bytes = 0;
      for (const row of statement.iterate(values) as Iterable<({ length?: number } | null)[]>) {
        for (const value of row) bytes += value?.length ?? 1;
        if (bytes > maxBytes || rows.push(row) > maxRows) break;
      }
      answer = { columns, rows, overflowed: bytes > maxBytes };
    } catch (error) {
      const { code, message } = error as { code?: string; message: string };
      answer = { code: code || (database ? 'SQLITE_ERROR' : 'SQLITE_CANTOPEN'), message };
    }
    database?.close();
    process.send?.(answer);
  });
}
