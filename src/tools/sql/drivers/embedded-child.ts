/** The program of the child process. Each function's source text is what runs, so none may use anything outside itself. */
import type * as DuckDb from '@duckdb/node-api';
import type Sqlite from 'libsql';
import type { SqlColumn, SqlParameter } from '../driver.ts';

export interface ChildRequest {
  place: string;
  /** SQL for the schema in which a table without a qualifier is found. */
  schema: string | undefined;
  sql: string;
  params: SqlParameter[];
  maxRows: number;
  maxBytes: number;
  engineBytes: number;
}

export type ChildAnswer =
  { columns: SqlColumn[]; rows: unknown[][]; overflowed: boolean } | { code: string; message: string };

/** Gives each row to `take` until that returns false. */
export type Engine<Library = never> = (
  library: Library,
  request: ChildRequest,
  take: (row: unknown[]) => boolean,
) => SqlColumn[] | Promise<SqlColumn[]>;

export function serveQueries(load: NodeJS.Require, library: string, engine: Engine, processBytes: number): void {
  // A query can block this thread, so another one ends the process if it grows too large or its parent is gone.
  const isWell = `process.ppid === ${process.ppid} && process.memoryUsage.rss() < ${processBytes}`;
  const watchdog = `setInterval(() => (${isWell}) || process.kill(process.pid, 'SIGKILL'), 50)`;
  new (load('node:worker_threads').Worker)(watchdog, { eval: true }).unref();

  process.on('message', async (request: ChildRequest) => {
    const rows: unknown[][] = [];
    let bytes = 0;
    // Never more than the size as JSON, which the parent counts exactly.
    const sizeOf = (value: unknown): number =>
      typeof value === 'string' || value instanceof Uint8Array
        ? value.length
        : Object.values(value ?? 0).reduce((sum: number, inner) => sum + sizeOf(inner), 1);
    const take = (row: unknown[]): boolean => {
      bytes += sizeOf(row);
      return bytes <= request.maxBytes && rows.push(row) <= request.maxRows;
    };
    try {
      const columns = await engine(load(library) as never, request, take);
      process.send?.({ columns, rows, overflowed: bytes > request.maxBytes });
    } catch (error) {
      const { code = '', message } = error as { code?: string; message: string };
      process.send?.({ code, message });
    }
  });
}

export const querySqlite: Engine<typeof Sqlite> = (Database, { place, sql, params, engineBytes }, take) => {
  const database = new Database(place, { timeout: 5000 });
  try {
    // sallyport-ignore sql-injection-concat: the limit is a number, and a pragma takes no parameter
    database.exec(`PRAGMA query_only = 1; PRAGMA hard_heap_limit = ${engineBytes}`);
    const statement = database.prepare(sql).raw(true).safeIntegers(true);
    // The library would bind every number as a real, and cannot bind a boolean.
    const values = params.map((value) =>
      typeof value === 'boolean' || Number.isSafeInteger(value) ? BigInt(value as number) : value,
    );
    const columns = statement.columns().map(({ name, type }) => ({ name, type: type?.toLowerCase() }));
    for (const row of statement.iterate(values)) if (!take(row as unknown[])) break;
    return columns;
  } finally {
    database.close();
  }
};

/** It opens the file for each query, since an open DuckDB file keeps its writers out. */
export const queryDuckdb: Engine<typeof DuckDb> = async (duckdb, { place, schema, sql, params, engineBytes }, take) => {
  const instance = await duckdb.DuckDBInstance.create(place, {
    access_mode: 'READ_ONLY',
    temp_directory: '',
    memory_limit: `${engineBytes}B`,
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    enable_external_access: 'false',
  });
  const connection = await instance.connect();
  try {
    await connection.run(`${schema ? `USE ${schema}; ` : ''}SET lock_configuration = true`);
    // Only one statement can be prepared.
    const statement = await connection.prepare(sql);
    if (params.length > 0) statement.bind(params);
    const result = await statement.stream();
    const types = result.columnTypes().map((type) => String(type).toLowerCase());
    const columns = result.columnNames().map((name, index) => ({ name, type: types[index] }));
    const convert: DuckDb.DuckDBValueConverter<unknown> = (value, type) => {
      if (value instanceof duckdb.DuckDBBlobValue) return value.bytes;
      if (value instanceof duckdb.DuckDBIntervalValue) return String(value);
      return typeof value === 'bigint' ? value : duckdb.JsonDuckDBValueConverter(value, type, convert as never);
    };
    for await (const rows of result.yieldConvertedRows(convert)) if (!rows.every(take)) break;
    return columns;
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
};
