import { optionalPackage, type SqlDriver } from '../driver.ts';
import { EXECUTION_LIMITS } from '../limits.ts';

const SETTINGS = {
  access_mode: 'READ_ONLY',
  temp_directory: '',
  memory_limit: `${EXECUTION_LIMITS.engineBytes}B`,
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  enable_external_access: 'false',
  lock_configuration: 'true',
};
/** An interrupt is lost if it comes between two steps of a query, so it is repeated. */
const INTERRUPT_EVERY_MS = 20;
const WHOLE_NUMBER = /^U?(BIG|HUGE)INT$/;

/** It opens the file for each query, since an open DuckDB file keeps its writers out. */
export function duckdbDriver(path: string): SqlDriver {
  return {
    async query({ sql, params, signal, onColumns, onRow }) {
      const { DuckDBInstance } = await optionalPackage('@duckdb/node-api', () => import('@duckdb/node-api'));
      const instance = await DuckDBInstance.create(path, SETTINGS);
      const connection = await instance.connect();
      const interrupts = setInterval(() => signal.aborted && connection.interrupt(), INTERRUPT_EVERY_MS);
      try {
        // Only one statement can be prepared.
        const statement = await connection.prepare(sql);
        if (params.length > 0) statement.bind(params);
        const result = await statement.stream();
        const types = result.columnTypes().map(String);
        onColumns(result.columnNames().map((name, index) => ({ name, type: types[index]?.toLowerCase() })));
        const isWhole = types.map((type) => WHOLE_NUMBER.test(type));
        for await (const rows of result.yieldRowsJson()) {
          for (const row of rows) onRow(row.map((value, index) => (isWhole[index] && value !== null ? BigInt(String(value)) : value)));
          if (signal.aborted) break;
        }
      } finally {
        clearInterval(interrupts);
        connection.closeSync();
        instance.closeSync();
      }
    },
  };
}
