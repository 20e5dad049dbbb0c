import { names } from '../../../core/text.ts';
import type { Dialect } from '../dialects.ts';
import { type Name, type Source, unquoted } from '../tree.ts';

const NAMED: Partial<Record<Dialect, [RegExp, string][]>> = {
  postgresql: [
    [/^jsonb?_each(_text)?$/, 'key value'],
    [/^jsonb?_array_elements(_text)?$/, 'value'],
  ],
  sqlite: [
    [/^jsonb?_(each|tree)$/, 'key value type atom id parent fullkey path'],
    [/^generate_series$/, 'value'],
  ],
  duckdb: [
    [/^json_(each|tree)$/, 'key value type atom id parent fullkey path'],
    [/^range$/, 'range'],
    [/^generate_series$/, 'generate_series'],
    [/^unnest$/, 'unnest'],
  ],
  sqlserver: [
    [/^openjson$/, 'key value type'],
    [/^string_split$/, 'value ordinal'],
    [/^generate_series$/, 'value'],
  ],
  snowflake: [
    [/^flatten$/, 'seq key path index value this'],
    [/split_to_table$/, 'seq index value'],
  ],
  databricks: [
    [/^(pos)?explode(_outer)?$/, 'col pos key value'],
    [/^range$/, 'id'],
  ],
};

/** The columns of a function in FROM, as far as they are known. */
export function outputsOf({ name, columns, alias }: Source & { kind: 'function' }, dialect: Dialect): Name[] {
  const ownName = alias.name ?? unquoted(name);
  if (dialect === 'bigquery') return [ownName, ...columns];
  const named = NAMED[dialect]?.find(([pattern]) => pattern.test(name))?.[1];
  const isScalar = dialect === 'postgresql' || dialect === 'redshift';
  const natural = columns.length > 0 ? columns : named ? [...names(named)].map(unquoted) : isScalar ? [ownName] : [];
  return [...alias.columns, ...natural.slice(alias.columns.length)];
}
