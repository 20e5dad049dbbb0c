/**
 * Finding what a column's name means. The model does not say which columns it left out, so any declared table may hold
 * one of any name. A name is therefore safe only where the engine could not prefer such a column.
 */
import { nearest } from '../../../core/nearest.ts';
import { names } from '../../../core/text.ts';
import { isPure } from '../functions/allowed.ts';
import { SQL_LIMITS } from '../limits.ts';
import { echo, Refused, refuse } from '../refusal.ts';
import { dotted, type Name } from '../tree.ts';
import type { Catalog, Relation } from './catalog.ts';

/** Something in FROM. */
export interface Range {
  /** The key that qualifies its columns. */
  name: string | undefined;
  columns: ReadonlySet<string>;
  /** It is this table, and so may have hidden columns. */
  relation?: Relation;
  /** The table's name, as the statement wrote it. */
  table?: Name[];
  /** It has more columns, all computed from what was already checked. */
  open?: boolean;
}

export interface Scope {
  ranges: Range[];
  parent: Scope | undefined;
  /** Only some engines let a name see these ranges, so what lies beyond must be safe as well. */
  doubtful?: boolean;
}

/** The statement is within the model provided that this table has no column of this name. */
export interface Assumption {
  table: Name[];
  name: Name;
}

export function unconfirmed({ name }: Assumption): Refused {
  return new Refused('unresolved', `What ${echo(name.text)} means there is not certain.`);
}

export const mayHide = ({ relation }: Range): boolean => relation !== undefined && !relation.table.complete;

const HAS_STRUCTS = names('bigquery duckdb databricks trino redshift');
const CLOCK = 'current_date current_time current_timestamp localtime localtimestamp';
const NOT_COLUMNS: Record<string, Set<string>> = {
  oracle: names(`${CLOCK} sysdate systimestamp rownum level connect_by_isleaf connect_by_iscycle`),
  redshift: names(`${CLOCK} sysdate`),
  mysql: names(`${CLOCK} utc_date utc_time utc_timestamp`),
  bigquery: names('current_date current_time current_timestamp current_datetime'),
  sqlite: names('current_date current_time current_timestamp'),
  sqlserver: names('current_date current_timestamp'),
  postgresql: names(''),
  other: names(CLOCK),
};

export class Columns {
  readonly assumptions: Assumption[] = [];
  /** The declared tables that the statement reads. */
  readonly read = new Set<Relation>();
  readonly #catalog: Catalog;
  readonly #confirmed: boolean;

  constructor(catalog: Catalog, confirmed: boolean) {
    this.#catalog = catalog;
    this.#confirmed = confirmed;
  }

  assumeAbsent(name: Name, ranges: Range[]): void {
    const key = this.#catalog.naming.column(name);
    for (const { table, columns } of ranges.filter(mayHide))
      if (table && !columns.has(key)) this.assumptions.push({ table, name });
  }

  /** Not for what looks like a column's name, nor beside a subquery, whose values could probe a hidden column. */
  takeForText(name: Name, start: Scope | undefined): boolean {
    const ranges: Range[] = [];
    for (let scope = start; scope; scope = scope.parent) ranges.push(...scope.ranges);
    if (/^[a-z]\w*$/.test(name.text) || !ranges.every(({ relation }) => relation)) return false;
    this.assumeAbsent(name, ranges);
    return true;
  }

  resolve(path: Name[], scope: Scope | undefined): void {
    const { dialect } = this.#catalog;
    const first = path[0] as Name;
    for (let split = 1; split < path.length; split++) if (this.#qualified(path, split, scope)) return;
    if (dialect === 'oracle' && path.length > 1 && isPure(dotted(path).toLowerCase(), dialect)) return;
    if (path.length > 1 && !HAS_STRUCTS.has(dialect))
      refuse(
        'unresolved',
        `${echo(dotted(path.slice(0, -1)))} is not a table in scope.`,
        'Qualify a column with a table or alias from FROM.',
      );
    const isKeyword = !first.quoted && (NOT_COLUMNS[dialect] ?? NOT_COLUMNS.other)?.has(first.text.toLowerCase());
    if (!isKeyword) this.#unqualified(first, scope);
  }

  /** Takes `path[split]` for the column, and returns whether the parts before it name a range. */
  #qualified(path: Name[], split: number, start: Scope | undefined): boolean {
    const { naming, dialect } = this.#catalog;
    const qualifier = path[split - 1] as Name;
    const rangeKey = naming.alias(qualifier);
    const column = path[split] as Name;
    const key = naming.column(column);
    const hasStructs = HAS_STRUCTS.has(dialect);
    if (split < path.length - 1 && !hasStructs) return false;
    const table = split > 1 ? this.#catalog.find(path.slice(0, split)) : undefined;
    if (split > 1 && !table) return false;
    let found = false;
    for (let scope = start; scope; scope = scope.parent) {
      const named = scope.ranges.filter(({ name, relation }) => name === rangeKey && (!table || relation === table));
      if (named.some(({ columns, open }) => !open && !columns.has(key))) this.refuseColumn(column, named);
      // Some engines look further out when a range lacks the column, which an open one may.
      if (named.length > 0 && !scope.doubtful && named.every(({ columns }) => columns.has(key))) return true;
      found ||= named.length > 0;
      if (hasStructs && !found) this.assumeAbsent(qualifier, scope.ranges);
    }
    return found;
  }

  #unqualified(name: Name, start: Scope | undefined): void {
    const { naming, dialect } = this.#catalog;
    const key = naming.column(name);
    /** Tables that the engine would look in before, or instead of, where the name was found. */
    const rivals: Range[] = [];
    let owner: Range | undefined;
    for (let scope = start; scope; scope = scope.parent) {
      if (dialect === 'bigquery') this.refuseWholeRow(name, scope);
      const match = scope.ranges.find(({ columns }) => columns.has(key));
      if (!match) for (const range of scope.ranges) if (mayHide(range)) rivals.push(range);
      owner ??= match ?? scope.ranges.find(({ open }) => open);
      if (match && !scope.doubtful) break;
    }
    if (!owner) {
      for (let scope = start; scope; scope = scope.parent) this.refuseWholeRow(name, scope, true);
      const mayBeText = name.quoted && (dialect === 'sqlite' || !/^[a-z_\d]+$/.test(name.text));
      this.refuseColumn(name, start?.ranges ?? [], mayBeText ? 'Text goes in single quotes.' : '');
    }
    if (rivals.length === 0) return;
    this.refuseWholeRow(name, { ranges: rivals, parent: undefined });
    const prefix = owner.relation?.prefix;
    const isDistinctive = prefix && rivals.every(({ relation }) => (relation?.prefix ?? prefix) !== prefix);
    // A function's columns are unknown, so a name that it was given could be any guess.
    if (!isDistinctive && !(this.#confirmed && owner.columns.has(key)))
      this.refuseColumn(name, rivals, 'If it belongs to an outer query or a function, qualify it.');
    this.assumeAbsent(name, rivals);
  }

  refuseWholeRow(name: Name, scope: Scope, evenDerived = false): void {
    const key = this.#catalog.naming.alias(name);
    if (scope.ranges.some((range) => range.name === key && (evenDerived || range.relation)))
      refuse('star', `${echo(name.text)} stands for a whole row.`);
  }

  /** The same words whether or not a hidden column has this name. */
  refuseColumn(name: Name, near: Range[], advice = ''): never {
    const relations = new Set([...near.flatMap(({ relation }) => relation ?? []), ...this.read]);
    const listed = [...relations].slice(0, SQL_LIMITS.listedTables).map(({ table }) => ({
      table: table.name,
      columns: table.columns.slice(0, SQL_LIMITS.listedColumns).map((column) => column.name),
      more: table.columns.length > SQL_LIMITS.listedColumns ? ', …' : '',
    }));
    const guess = nearest(
      name.text,
      listed.flatMap(({ columns }) => columns),
    );
    const lists = listed.map(({ table, columns, more }) => `${table} has: ${columns.join(', ')}${more}.`);
    const isWorthSaying = guess !== undefined && guess !== name.text;
    const remediation = [advice, isWorthSaying && `The nearest name is ${guess}.`, ...lists].filter(Boolean).join(' ');
    return refuse('column', `${echo(name.text)} is not a column that may be read there.`, remediation || undefined);
  }
}
