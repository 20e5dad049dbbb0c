/** What one caller may do with the policy's datasources. */
import { matchesWildcard } from '../inspect/glob.ts';
import type { PolicyDocument } from './document.ts';
import type { SqlCaller, SqlDatasource } from './sections/sql.ts';

export function sqlCaller(document: PolicyDocument, user: string): SqlCaller {
  return Object.entries(document.sql?.callers ?? {}).findLast(([glob]) => matchesWildcard(glob, user))?.[1] ?? {};
}

export function visibleDatasources(document: PolicyDocument, user: string): [string, SqlDatasource][] {
  const { datasources } = sqlCaller(document, user);
  return Object.entries(document.sql?.datasources ?? {}).filter(([name]) => datasources?.includes(name) ?? true);
}

/** A caller who sees only one need not name it. */
export function chosenDatasource(
  document: PolicyDocument,
  user: string,
  name: unknown,
): [string, SqlDatasource] | undefined {
  const visible = visibleDatasources(document, user);
  return name === undefined || name === null
    ? visible.length === 1
      ? visible[0]
      : undefined
    : visible.find(([each]) => each === name);
}
