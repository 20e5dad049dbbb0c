import { existsSync } from 'node:fs';
import { SallyportError } from '../core/errors.ts';
import { readMachine, storePath } from '../gate/machine.ts';
import { openStore, storeFile } from '../store/open-store.ts';
import type { Store } from '../store/store.ts';

/** Uses an existing store. Before the first call there is none, which reads as an empty record. */
export async function withStore<T>(given: string | undefined, use: (store: Store) => Promise<T>): Promise<T> {
  const location = given ?? storePath(readMachine());
  const file = storeFile(location);
  const isMissing = file !== undefined && !existsSync(file);
  if (isMissing && given !== undefined) throw new SallyportError('usage', `There is no store at ${given}.`);
  const store = await openStore(isMissing ? 'memory' : location);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}
