/** Keeps a hidden column from standing in for an alias, or for text, of the same name. */
import type { Dialect } from '../../inspect/sql/dialects.ts';
import { lex, type Token } from '../../inspect/sql/lexer.ts';
import type { Catalog, Relation } from '../../inspect/sql/model/catalog.ts';
import { declaredName, sqlName } from '../../inspect/sql/model/naming.ts';
import { type Assumption, unconfirmed } from '../../inspect/sql/model/scope.ts';
import type { Name } from '../../inspect/sql/tree.ts';
import { ToolError } from '../tool.ts';
import { SqlRefusedError } from './answers.ts';

/** Runs a query that has no rows, and gives the names of its columns. */
type Probe = (sql: string) => Promise<string[]>;

/** The engines on which a CTE is tested to take a table's place throughout a statement. */
const CAN_COVER = /^(postgresql|mysql|sqlite|duckdb)$/;
/** These can be other names for a hidden key, and are never ambiguous. */
const ROW_ID = /^(_?rowid_?|oid)$/i;
const UNANSWERED = /^(timeout|cancelled|connection|authentication|busy|resources)$/;

/**
 * Returns the statement to run. Where a table does have a column that was assumed absent, a CTE of its declared columns
 * takes its name, so the answer is the one that a table without that column would give.
 */
export async function withoutHiddenColumns(
  sql: string,
  assumptions: Assumption[],
  catalog: Catalog,
  probe: Probe,
): Promise<string> {
  const byTable = new Map<string, [Assumption, ...Assumption[]]>();
  for (const assumption of assumptions) {
    const table = sqlName(assumption.table, catalog.dialect);
    if (!byTable.get(table)?.push(assumption)) byTable.set(table, [assumption]);
  }
  const covers = new Map<Relation, string>();
  let text: string | undefined = sql;
  for (const [first, ...more] of byTable.values()) {
    const { table } = first;
    const names = [first, ...more].map(({ name }) => name);
    if (await lacksAll(table, names, catalog, probe)) continue;
    const relation = catalog.find(table) as Relation;
    covers.set(relation, await coverOf(table, relation, catalog, probe));
    const canCover = table.length === 1 && relation.path.length > 1 && CAN_COVER.test(catalog.dialect);
    text = canCover ? withCtes(sql, [...covers.values()].join(', '), catalog.dialect) : undefined;
    if (text === undefined) throw new SqlRefusedError(unconfirmed(first).refusal, true);
  }
  return text;
}

const quoted = (text: string, dialect: Dialect): string => sqlName([{ text, quoted: true }], dialect);

/** A name that the table has too is ambiguous here, even if `*` leaves it out or the role may not read it. */
async function lacksAll(table: Name[], names: Name[], catalog: Catalog, probe: Probe): Promise<boolean> {
  const { dialect, naming } = catalog;
  if (names.some((name) => ROW_ID.test(name.text) || catalog.withholds(table, name))) return false;
  const columns = [...new Set(names.map(naming.column))].map((key) => quoted(key, dialect));
  // sallyport-ignore sql-injection-concat: each name is quoted for its dialect
  const rival = `SELECT ${columns.map((name) => `1 AS ${name}`).join(', ')}${dialect === 'oracle' ? ' FROM dual' : ''}`;
  try {
    // sallyport-ignore sql-injection-concat: each name is quoted for its dialect
    await probe(`SELECT ${columns.join(', ')} FROM ${sqlName(table, dialect)} own_, (${rival}) rival_ WHERE 1 = 0`);
    return true;
  } catch (error) {
    if (error instanceof ToolError && !UNANSWERED.test(error.kind)) return false;
    throw error;
  }
}

async function coverOf(table: Name[], relation: Relation, catalog: Catalog, probe: Probe): Promise<string> {
  const { dialect, naming } = catalog;
  // sallyport-ignore sql-injection-concat: each name is quoted for its dialect
  const stored = await probe(`SELECT * FROM ${sqlName(table, dialect)} WHERE 1 = 0`).then(
    (all) => all.filter((text) => relation.columns.has(naming.column({ text, quoted: true }))),
    (error) => {
      if (error.kind !== 'permission') throw error;
      return relation.table.columns.map(({ name }) => naming.column(declaredName(name)));
    },
  );
  const columns = stored.map((text) => quoted(text, dialect)).join(', ');
  const qualified = sqlName([...relation.path.slice(0, -1), ...table], dialect);
  return `${sqlName(table, dialect)} AS (SELECT ${columns} FROM ${qualified})`;
}

/** Puts CTEs before the statement's own. A statement that opens with a bracket or EXPLAIN has no such place. */
function withCtes(sql: string, ctes: string, dialect: Dialect): string | undefined {
  const { tokens } = lex(sql, dialect);
  const [first, second] = tokens;
  // Under a subquery's own WITH, MariaDB loses sight of the outer CTEs.
  const isInnerWith = ({ key }: Token, index: number): boolean => key === 'with' && tokens[index - 1]?.key === '(';
  if (dialect === 'mysql' && tokens.some(isInnerWith)) return undefined;
  if (first?.key === 'select' || first?.key === 'from') return `WITH ${ctes} ${sql}`;
  if (first?.key !== 'with') return undefined;
  const { end } = second?.key === 'recursive' ? second : first;
  return `${sql.slice(0, end)} ${ctes}, ${sql.slice(end)}`;
}
