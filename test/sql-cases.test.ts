// Model-labelled statements, one a line under the name of their dialect.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkSql } from '../src/sql.ts';

const tables = {
  staff: { columns: ['id', 'name', 'dept', 'hired', 'j', 'l'] },
  orders: { columns: ['id', 'staff_id', 'total', 'placed'] },
};

describe.each(['gate-passes', 'gate-refuses', 'model-passes', 'model-refuses'])('%s', (file) => {
  const sections = readFileSync(new URL(`sql-cases/${file}.txt`, import.meta.url), 'utf8')
    .split(/^# /m)
    .slice(1);
  test.each(sections.map((section) => section.trim().split(/\r?\n/)))('%s', async (dialect, ...statements) => {
    const model = file.startsWith('model') ? { dialect, tables } : undefined;
    const wrong = [];
    for (const sql of statements) {
      const { allowed, refusal } = await checkSql(sql, { dialect, model });
      if (allowed !== file.endsWith('passes')) wrong.push({ sql, refusal });
    }
    expect(wrong).toEqual([]);
    expect(statements).not.toEqual([]);
  });
});

test.each([
  ['postgres', 'WITH t AS (UPDATE items SET price = 0 WHERE id = 7 RETURNING id) SELECT id FROM t', false],
  ['postgres', 'WITH recent AS (SELECT id FROM orders WHERE total > 10) SELECT count(*) FROM recent', true],
  ['sqlite', "SELECT 'please attach the receipt' AS hint", true],
  ['postgres', 'EXPLAIN (ANALYZE) SELECT id FROM orders WHERE total > 10', true],
  ['postgres', '/* weekly */ SELECT * FROM orders', true],
])('a fault reported of other guards: in %s, %s is allowed: %s', async (dialect, sql, allowed) => {
  expect(await checkSql(sql, { dialect, allowExplain: true })).toMatchObject({ allowed });
});

test('nested idioms are each rewritten once', async () => {
  const nested = Array.from({ length: 35 }).reduce((inner) => `[x, a: ${inner} FOR x IN l]`, '1');
  expect((await checkSql(`SELECT ${nested}`, { dialect: 'duckdb' })).allowed).toBe(false);
});
