import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openSqliteStore } from './sqlite-store.ts';
import { verifyAudit } from './verify.ts';

const step = fc.oneof(
  fc.record({ claim: fc.nat(2), ticket: fc.nat(12) }),
  fc.record({ answer: fc.nat(5), approved: fc.boolean() }),
  fc.record({ wait: fc.nat(60) }),
);

test('in any order of events, each start takes its own live approval for that digest', async () => {
  let [now, run] = [0, 0];
  const store = await openSqliteStore(':memory:', { now: () => new Date(now) });
  const request = () => ({ offers: [], holder: {} });
  let starts = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 60 }), async (steps) => {
      [now, run] = [now + 1000, run + 1];
      const raised = [];
      const usable = new Set();
      for (const { claim, ticket, answer, approved, wait = 0 } of steps) {
        now += wait;
        const asked = raised.at(-1 - answer);
        if (answer !== undefined && asked && (await store.approvals.answer(asked.id, { approved, by: 'test' }))) {
          expect([asked.answered, asked.expires > now]).toEqual([undefined, true]);
          asked.answered = true;
          if (approved) usable.add(asked.id);
        }
        if (claim === undefined) continue;
        const digest = `${run}-${claim}`;
        const attempt = { ticket: `${run}-${ticket}`, digest, starts: true, lifetimeMs: 100, request };
        const { state, approval } = await store.approvals.claim(attempt);
        if (state === 'raised') raised.push(approval);
        if (state !== 'claimed') continue;
        starts++;
        expect([usable.delete(approval.id), approval.digest, approval.expires > now]).toEqual([true, digest, true]);
      }
      const waiting = (await store.approvals.pending()).map(({ digest }) => digest);
      expect(new Set(waiting).size).toBe(waiting.length);
    }),
    { endOnFailure: true, numRuns: 100 },
  );
  expect(starts).toBeGreaterThan(10);
  expect((await verifyAudit(store)).ok).toBe(true);
});

test('a session that has no id lasts while it is used', async () => {
  let now = 0;
  const store = await openSqliteStore(':memory:', { now: () => new Date(now) });
  const after = (wait) => {
    now += wait;
    return store.idleSession('key', 100);
  };
  const [first, ...later] = [await after(0), await after(90), await after(90), await after(101)];
  expect(later.map((session) => session === first)).toEqual([true, true, false]);
});
