/** When a name may be taken for one of the SELECT's own outputs. */
import { names } from '../../../core/text.ts';
import type { Dialect } from '../dialects.ts';
import { AGGREGATES } from '../functions/common.ts';
import type { Item, Name, Select, Use } from '../tree.ts';

/**
 * `order` is a whole term of ORDER BY, and `sort` is a name inside one. `regroup` is a term of GROUP BY that only renames
 * another of its terms. `grouped` is an item of the SELECT in which a table's column could be legal beside an aggregate.
 */
export type Clause = 'select' | 'grouped' | 'where' | 'group' | 'regroup' | 'having' | 'qualify' | 'order' | 'sort';

const EVERY_CLAUSE = 'select where group having qualify sort';

/** The clauses that see an output: those where it beats a table's column, then those where the column wins. */
const VISIBILITY: Record<Dialect, [string, string]> = {
  postgresql: ['', 'group'],
  redshift: ['', EVERY_CLAUSE],
  mysql: ['having', 'group sort'],
  sqlite: ['', 'where group having sort'],
  duckdb: ['', EVERY_CLAUSE],
  sqlserver: ['', ''],
  oracle: ['', 'group having sort'],
  snowflake: ['', EVERY_CLAUSE],
  bigquery: ['group having sort', 'qualify'],
  databricks: ['sort', 'select group having qualify'],
  trino: ['sort', ''],
};

const AGGREGATE_NAMES = names(`${AGGREGATES} total count_big`);

export function isAggregate(use: Use): boolean {
  return use.kind === 'call' && !use.windowed && AGGREGATE_NAMES.has(use.name.at(-1)?.text.toLowerCase() ?? '');
}

const holds = (uses: Use[], test: (use: Use) => boolean): boolean =>
  uses.some((use) => test(use) || (use.kind === 'call' && holds(use.args, test)));

/** Makes a test of whether GROUP BY takes in an item, or a name in it: by ALL, by position or by name. */
export function groupedItems({ groupBy }: Select, key: (name: Name) => string): (item: Item, index: number) => boolean {
  const positions = new Set(groupBy.flatMap(({ uses, position }) => (uses.length === 0 ? [position] : [])));
  const keys = new Set(groupBy.flatMap(({ uses }) => namesIn(uses)).map(key));
  return (item, index) =>
    positions.has(undefined) ||
    positions.has(index + 1) ||
    (keys.size > 0 && [...item.names, ...namesIn(item.uses)].some((name) => keys.has(key(name))));
}

function namesIn(uses: Use[]): Name[] {
  return uses.flatMap((use) => {
    if (use.kind === 'column') return use.path.length === 1 ? use.path : [];
    return use.kind === 'call' ? namesIn(use.args) : use.kind === 'lambda' ? namesIn(use.body) : [];
  });
}

/**
 * - `certain`: the engine takes the output.
 * - `likely`: it would take a hidden column of that name, but this is how aliases are ordinarily used.
 * - `suspect`: as `likely`, but the alias gains nothing here, or the hidden column's values would come straight out.
 */
export function aliasReading(
  item: Item,
  clause: Clause,
  insideAggregate: boolean,
  dialect: Dialect,
): 'certain' | 'likely' | 'suspect' | undefined {
  const [wins, loses] = VISIBILITY[dialect];
  if (clause === 'order') return 'certain';
  if (clause === 'regroup') return wins.includes('group') ? 'certain' : loses.includes('group') ? 'suspect' : undefined;
  if (clause === 'grouped') return loses.includes('select') ? 'suspect' : undefined;
  if (wins.includes(clause)) return insideAggregate ? 'suspect' : 'certain';
  if (!loses.includes(clause)) return undefined;
  if (insideAggregate || clause === 'where') return 'suspect';
  const aggregates = holds(item.uses, isAggregate);
  // Beside an aggregate, an engine rejects a column that is not grouped.
  if (clause === 'select') return aggregates ? 'likely' : 'suspect';
  const varies = holds(item.uses, (use) => use.kind === 'column' || (use.kind === 'call' && Boolean(use.windowed)));
  if (clause === 'group') return varies && !aggregates ? 'likely' : 'suspect';
  return aggregates || (varies && !item.bare) ? 'likely' : 'suspect';
}
