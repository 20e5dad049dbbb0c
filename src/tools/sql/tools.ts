import { nearest } from '../../core/nearest.ts';
import { echo } from '../../inspect/sql/refusal.ts';
import type { Policy } from '../../policy/policy.ts';
import type { SQL_TOOL_NAMES } from '../../policy/sections/sql.ts';
import { sqlCaller, visibleDatasources } from '../../policy/sql-access.ts';
import { type Tool, type ToolContext, ToolError, type Toolset } from '../tool.ts';
import type { SqlDriver } from './driver.ts';
import { Executor, type QueryRequest } from './executor.ts';
import { EXECUTION_LIMITS } from './limits.ts';

interface Argument {
  schema: Record<string, unknown>;
  /** Completes "must be …". */
  expected: string;
  accepts(value: unknown): boolean;
}

const isText = (value: unknown): boolean => typeof value === 'string';
const text = (description: string): Argument => ({
  schema: { type: 'string', description },
  expected: 'text',
  accepts: isText,
});

const DATASOURCE = text('A name from list_datasources. It may be left out if there is only one.');
const PARAMS: Argument = {
  schema: {
    type: 'array',
    items: { anyOf: ['string', 'number', 'boolean', 'null'].map((type) => ({ type })) },
    description: "Values for the statement's placeholders: $1 in PostgreSQL, ? elsewhere.",
  },
  expected: `a list of at most ${EXECUTION_LIMITS.parameters} strings, numbers, booleans and nulls`,
  accepts: (list) =>
    Array.isArray(list) &&
    list.length <= EXECUTION_LIMITS.parameters &&
    list.every((value) => value === null || isText(value) || typeof value === 'boolean' || Number.isFinite(value)),
};
const MAX_ROWS: Argument = {
  schema: { type: 'integer', minimum: 1, description: "Fewer rows than the datasource's cap." },
  expected: 'a whole number above 0',
  accepts: (value) => Number.isSafeInteger(value) && Number(value) > 0,
};
const TABLES: Argument = {
  schema: { type: 'array', items: { type: 'string' }, description: 'Describe only these tables.' },
  expected: 'a list of names',
  accepts: (list) => Array.isArray(list) && list.length <= EXECUTION_LIMITS.describedColumns && list.every(isText),
};

/** The SQL tools for a policy's datasources. Nothing connects until a query has passed the gate. */
export function sqlTools(
  { document }: Pick<Policy, 'document'>,
  drivers?: Record<string, SqlDriver>,
): Required<Toolset> {
  const executor = new Executor(document, drivers);
  const isVisible = (name: string, user: string): boolean =>
    sqlCaller(document, user).tools?.some((each) => each === name) ?? true;

  const tool = (
    name: (typeof SQL_TOOL_NAMES)[number],
    description: string,
    accepted: Record<string, Argument>,
    run: (args: object, context: ToolContext) => unknown,
  ): Tool => {
    const required = 'sql' in accepted ? ['sql'] : [];
    const properties = Object.fromEntries(Object.entries(accepted).map(([key, { schema }]) => [key, schema]));
    return {
      name,
      description,
      inputSchema: { type: 'object', properties, required, additionalProperties: false },
      readOnly: true,
      isOffered: (user) => isVisible(name, user) && visibleDatasources(document, user).length > 0,
      async execute(args, context) {
        if (!isVisible(name, context.user)) throw new ToolError('denied', `There is no tool ${name} for this caller.`);
        return run(checked(args, accepted, required), context);
      },
    };
  };

  const tools = [
    tool(
      'execute_sql',
      'Runs one read-only SELECT. Name each column that you need, from the tables that get_datasource_schema shows. A long result is cut, and says so.',
      {
        sql: text("One SELECT, or WITH … SELECT, in the datasource's dialect."),
        datasource: DATASOURCE,
        params: PARAMS,
        maxRows: MAX_ROWS,
      },
      (args, context) => executor.execute(args as QueryRequest, context),
    ),
    tool(
      'get_datasource_schema',
      "Lists a datasource's SQL dialect, and the tables and columns that may be read, with their descriptions.",
      { datasource: DATASOURCE, subjectArea: text('Describe only this subject area.'), tables: TABLES },
      (args, context) => executor.schema(args, context),
    ),
    tool('list_datasources', 'Lists the databases that execute_sql can read.', {}, (_, context) => ({
      datasources: executor.datasources(context),
    })),
  ];
  return { tools, close: () => executor.close() };
}

/** Models often write null for an argument that they mean to leave out. */
function checked(args: Record<string, unknown>, accepted: Record<string, Argument>, required: string[]): object {
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null && value !== undefined));
  for (const key of new Set([...Object.keys(given), ...required])) {
    const argument = Object.hasOwn(accepted, key) ? accepted[key] : undefined;
    const guess = nearest(key, Object.keys(accepted));
    if (!argument)
      throw new ToolError('argument', `There is no argument ${echo(key)}.${guess ? ` Did you mean ${guess}?` : ''}`);
    if (!argument.accepts(given[key])) throw new ToolError('argument', `${key} must be ${argument.expected}.`);
  }
  return given;
}
