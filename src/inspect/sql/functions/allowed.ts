import { names } from '../../../core/text.ts';
import { DIALECTS, type Dialect } from '../dialects.ts';
import { STANDARD } from './common.ts';
import { DUCKDB, MYSQL, POSTGRESQL, SQLITE } from './engines.ts';
import { BIGQUERY, DATABRICKS, ORACLE, REDSHIFT, SNOWFLAKE, SQLSERVER, TRINO } from './warehouses.ts';

const LISTS: Record<Dialect, string> = {
  postgresql: POSTGRESQL,
  redshift: REDSHIFT,
  mysql: MYSQL,
  sqlite: SQLITE,
  duckdb: DUCKDB,
  sqlserver: SQLSERVER,
  oracle: ORACLE,
  snowflake: SNOWFLAKE,
  bigquery: BIGQUERY,
  databricks: DATABRICKS,
  trino: TRINO,
};

/** Qualifiers that still name the built-in. */
const BUILT_IN_PREFIX: Partial<Record<Dialect, RegExp>> = {
  postgresql: /^pg_catalog\./,
  redshift: /^pg_catalog\./,
  bigquery: /^safe\./,
  duckdb: /^(system\.)?main\./,
};

const sets = new Map<Dialect | undefined, Set<string>>();

/** The pure built-ins of a dialect or, with none, of them all. */
export function pureFunctions(dialect: Dialect | undefined): Set<string> {
  let set = sets.get(dialect);
  if (!set) {
    set = names([STANDARD, ...(dialect ? [dialect] : DIALECTS).map((each) => LISTS[each])].join(' '));
    sets.set(dialect, set);
  }
  return set;
}

/** `name` is dotted, and in lower case. */
export function isPure(name: string, dialect: Dialect): boolean {
  const prefix = BUILT_IN_PREFIX[dialect];
  return pureFunctions(dialect).has(prefix && name.includes('.') ? name.replace(prefix, '') : name);
}
