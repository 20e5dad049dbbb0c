import { SallyportError } from '../core/errors.ts';
import { withStore } from './open-store.ts';
import { print } from './terminal.ts';

export function erase(id: string, options: { store?: string }): Promise<number> {
  if (id.length < 8)
    throw new SallyportError('usage', 'Give at least the first 8 characters of the id that audit shows.');
  return withStore(options.store, async (store) => {
    const calls = new Set<string>();
    await store.snapshot(async (rows) => {
      for await (const { call } of rows()) if (call.startsWith(id)) calls.add(call);
    });
    const [call] = calls;
    if (call === undefined) throw new SallyportError('usage', `No call has the id ${id}.`);
    if (calls.size > 1) throw new SallyportError('usage', `Several calls start with ${id}: ${[...calls].join(', ')}.`);
    print(`Erased ${await store.erase(call)} rows of call ${call}.`);
    return 0;
  });
}
