import { existsSync } from 'node:fs';
import { SallyportError } from '../core/errors.ts';
import { readMachine, storePath } from '../gate/machine.ts';
import { IN_MEMORY } from '../store/sqlite-database.ts';
import { openSqliteStore } from '../store/sqlite-store.ts';
import type { Store } from '../store/store.ts';

/** Uses an existing store. Before the first call there is none, which reads as an empty record. */
export async function withStore<T>(given: string | undefined, use: (store: Store) => Promise<T>): Promise<T> {
  const path = given ?? storePath(readMachine());
  if (given !== undefined && !existsSync(path)) throw new SallyportError('usage', `There is no store at ${path}.`);
  const store = await openSqliteStore(existsSync(path) ? path : IN_MEMORY);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}
