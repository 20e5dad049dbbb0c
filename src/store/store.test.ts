import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import Database from 'libsql';
import { describe, expect, test } from 'vitest';
import { project } from '../../test/support/gates.ts';
import { nextRow } from './chain.ts';
import { openSqliteStore } from './sqlite-store.ts';
import { verifyAudit } from './verify.ts';

const entry = (call, type = 'decision') => ({ type, call, payload: { about: `payload of ${call}` } });
const rowsOf = (store) =>
  store.snapshot(async (rows) => {
    const all = [];
    for await (const row of rows()) all.push(row);
    return all;
  });

describe.each([
  ['in memory', () => ':memory:'],
  ['in a file', () => `${project().state}/s.db`],
])('a store %s', (_, path) => {
  test('opens a call once for each id, and completes it once', async () => {
    const store = await openSqliteStore(path());
    const open = (ticket, callId) =>
      store.open(entry(ticket), { ticket, callId, digest: 'd', answer: ticket, provenance: '{}' });
    expect(
      [await open('a', 'id'), await open('b', 'id'), await open('c', undefined)].map(({ answer }) => answer),
    ).toEqual(['a', 'a', 'c']);
    expect(await store.findOpen('d', 'id')).toBe('a');
    expect([
      await store.complete('a', entry('a', 'outcome')),
      await store.complete('a', entry('a', 'outcome')),
    ]).toEqual([true, false]);
    expect((await rowsOf(store)).map(({ type, call }) => `${type} ${call}`)).toEqual([
      'decision a',
      'decision c',
      'outcome a',
    ]);
  });

  test('remembers where a session began', async () => {
    const store = await openSqliteStore(path());
    expect([await store.sessionFolder('s', '/a'), await store.sessionFolder('s', '/b')]).toEqual(['/a', '/a']);
  });

  test('keeps documents apart by user, and refuses a write over another', async () => {
    const { documents } = await openSqliteStore(path());
    const at = (key, user = 'ada') => ({ kind: 'note/1', user, key });
    const writes = [
      [at('a'), 1, 0],
      [at('b'), 2],
      [at('a'), 3, 0],
      [at('a'), 4, 1],
      [at('a', 'bob'), 5],
    ];
    expect(await Promise.all(writes.map((write) => documents.put(...write)))).toEqual([true, true, false, true, true]);
    expect((await documents.list('note/1', 'ada', 9)).map(({ value }) => value)).toEqual([4, 2]);
    expect([await documents.delete(at('a')), await documents.get(at('a'))]).toEqual([true, undefined]);
  });

  test('drops rows past their age', async () => {
    let day = 0;
    const store = await openSqliteStore(path(), { now: () => new Date(day * 86_400_000) });
    store.retain({ retentionDays: 10, maxRows: 1000 });
    for (; day < 64; day++) await store.append(entry(`day ${day}`));
    expect((await rowsOf(store))[0].call).toBe('day 53');
    expect((await verifyAudit(store)).ok).toBe(true);
  });
});

test('any run of appends, erasures and retention stays bounded and checkable', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(9), fc.nat(20)), { minLength: 100, maxLength: 400 }),
      fc.integer({ min: 1, max: 80 }),
      async (steps, maxRows) => {
        const store = await openSqliteStore(':memory:');
        store.retain({ retentionDays: 1, maxRows });
        for (const [kind, call] of steps)
          await (kind === 0 ? store.erase(`c${call}`) : store.append(entry(`c${call}`)));
        const { faults, rows } = await verifyAudit(store);
        expect(faults).toEqual([]);
        expect(rows).toBeLessThanOrEqual(maxRows + 66);
        await store.close();
      },
    ),
    // No shrinking: the driver frees a database only at garbage collection, so thousands of them exhaust memory.
    { numRuns: 40, endOnFailure: true },
  );
});

async function filled() {
  const { state } = project();
  const store = await openSqliteStore(`${state}/s.db`);
  for (let row = 1; row <= 5; row++) await store.append(entry(`c${row}`));
  return { state, store, raw: new Database(`${state}/s.db`) };
}

test.each([
  [`UPDATE audit SET payload = '{}' WHERE seq IN (3, 4)`, 3],
  [`UPDATE audit SET time = '2001' WHERE seq = 2`, 2],
  [`UPDATE audit SET hash = 'x' WHERE seq = 5`, 5],
  ['UPDATE audit SET payload = NULL WHERE seq = 4', 4],
  ['DELETE FROM audit WHERE seq = 3', 3],
  ['DELETE FROM audit WHERE seq <= 2', 1],
  ['DELETE FROM audit WHERE seq >= 4', 4],
])('verify names the first row after: %s', async (sql, seq) => {
  const { store, raw } = await filled();
  raw.exec(`DROP TRIGGER audit_is_append_only; ${sql}`);
  expect((await verifyAudit(store)).faults).toMatchObject([{ stream: 'local', seq }]);
});

test('rows cannot be updated', async () => {
  const { raw } = await filled();
  expect(() => raw.exec(`UPDATE audit SET payload = '{}'`)).toThrow('append-only');
});

test('a kept head exposes a record that was cut short and continued', async () => {
  const { store, raw } = await filled();
  const { heads } = await verifyAudit(store);
  raw.exec(
    'DELETE FROM audit WHERE seq > 3; UPDATE streams SET seq = 3, hash = (SELECT hash FROM audit WHERE seq = 3)',
  );
  for (const call of ['x', 'y']) await store.append(entry(call));
  expect([(await verifyAudit(store)).ok, (await verifyAudit(store, heads)).ok]).toEqual([true, false]);
});

test('an erased payload is gone from the disk, and the chain holds', async () => {
  const { state, store } = await filled();
  expect(await store.erase('c2')).toBe(1);
  const bytes = readdirSync(state)
    .map((name) => readFileSync(`${state}/${name}`, 'latin1'))
    .join('');
  expect([bytes.includes('payload of c2'), bytes.includes('payload of c3'), (await verifyAudit(store)).ok]).toEqual([
    false,
    true,
    true,
  ]);
});

test('each stream has its own chain', async () => {
  const { state, store } = await filled();
  await (await openSqliteStore(`${state}/s.db`, { stream: 'replica' })).append(entry('r'));
  expect(await verifyAudit(store)).toMatchObject({
    ok: true,
    heads: [
      { stream: 'local', seq: 5 },
      { stream: 'replica', seq: 1 },
    ],
  });
});

test('equal payloads have different digests', () => {
  const digest = () => nextRow({ stream: 's', seq: 0, hash: '' }, entry('c'), new Date(0)).digest;
  expect(digest()).not.toBe(digest());
});

test('a store from a newer release is refused', async () => {
  const { state, raw } = await filled();
  raw.exec('PRAGMA user_version = 99');
  await expect(openSqliteStore(`${state}/s.db`)).rejects.toThrow('newer Sallyport');
});

test.each([
  "payload = payload || char(0) || 'more'",
  "call = call || char(0) || 'more'",
  "payload = CAST(x'7bff7d' AS TEXT)",
  "time = CAST(x'ff' AS TEXT)",
  'payload = \'{"findings":3,"tool":4}\'',
])('a row with %s is named, and the record can still be listed', async (change) => {
  const { state, cli } = project();
  const store = await openSqliteStore(`${state}/sallyport.db`);
  for (const call of ['a', 'b', 'c']) await store.append(entry(call));
  await store.close();
  new Database(`${state}/sallyport.db`).exec(
    `DROP TRIGGER audit_is_append_only; UPDATE audit SET ${change} WHERE seq = 2`,
  );
  expect(cli(['audit', 'verify'])).toMatchObject({ status: 1, stdout: expect.stringContaining('row 2 of') });
  expect(cli(['audit'])).toMatchObject({ status: 0, stderr: '' });
});
