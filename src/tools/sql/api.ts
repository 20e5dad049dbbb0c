import type { GateOptions } from '../../gate/api.ts';
import type { Tool } from '../tool.ts';
import type { SqlDatasourceInfo, SqlResult, SqlSchema } from './answers.ts';
import type { SqlDriver, SqlParameter } from './driver.ts';

export interface OpenSqlOptions extends GateOptions {
  /** Your own drivers, by the name of the datasource that each one serves. */
  drivers?: Record<string, SqlDriver> | undefined;
}

export interface SqlCallOptions {
  /** Who is asking, for `sql.callers` and the record. The default is this process's user. */
  user?: string | undefined;
  session?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface SqlQueryOptions {
  /** A caller who sees only one need not name it. */
  datasource?: string | undefined;
  /** The values of the statement's placeholders, in order. */
  params?: SqlParameter[] | undefined;
  /** It can only lower the datasource's cap. */
  maxRows?: number | undefined;
}

export interface SqlSchemaOptions {
  datasource?: string | undefined;
  subjectArea?: string | undefined;
  tables?: string[] | undefined;
}

/** A policy's datasources. Each call is judged and recorded, and rejects with a `ToolError` if it is refused or fails. */
export interface SqlExecutor {
  execute(sql: string, options?: SqlQueryOptions & SqlCallOptions): Promise<SqlResult>;
  schema(options?: SqlSchemaOptions & SqlCallOptions): Promise<SqlSchema>;
  datasources(options?: SqlCallOptions): Promise<SqlDatasourceInfo[]>;
  /** The tools that this caller sees, to give to a model. No argument of theirs can change the caller. */
  tools(options?: SqlCallOptions): SqlTool[];
  /** Stops the queries that are still running. */
  close(): Promise<void>;
}

export interface SqlTool extends Pick<Tool, 'name' | 'description' | 'inputSchema'> {
  execute(args: Record<string, unknown>): Promise<unknown>;
}
