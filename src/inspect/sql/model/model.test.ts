import { afterEach, expect, test, vi } from 'vitest';
import { checkSql } from '../check-sql.ts';

afterEach(() => vi.unstubAllEnvs());

const modelOf = (dialect, more = {}) => ({
  dialect,
  tables: {
    staff: { columns: ['id', 'name', 'salary'], columnGroups: { open: ['id', 'name'] } },
    'hr.Reviews': { columns: ['id', '"Score"'] },
  },
  subjectAreas: { directory: { tables: { staff: { exposeColumnGroups: ['open'] } } } },
  ...more,
});
const ruleOf = async (sql, model, more = {}) => (await checkSql(sql, { model, ...more })).refusal?.rule ?? 'allowed';

test.each([
  ['postgresql', 'SELECT NAME FROM PUBLIC.Staff', 'allowed'],
  ['postgresql', 'SELECT "NAME" FROM staff', 'sql.column'],
  ['postgresql', 'SELECT "Score" FROM hr."Reviews"', 'allowed'],
  ['postgresql', 'SELECT score FROM hr."Reviews"', 'sql.column'],
  ['postgresql', 'SELECT id FROM "Reviews"', 'sql.table'],
  ['postgresql', 'SELECT relname FROM pg_class', 'sql.table'],
  ['postgresql', 'SELECT s.* FROM staff s', 'sql.star'],
  ['snowflake', 'SELECT "NAME" FROM "STAFF"', 'allowed'],
  ['snowflake', 'SELECT "name" FROM staff', 'sql.column'],
  ['mysql', 'SELECT NAME FROM staff', 'allowed'],
  ['mysql', 'SELECT name FROM STAFF', 'sql.table'],
  ['sqlserver', 'SELECT [NAME], count(*) FROM DBO.STAFF', 'allowed'],
])('names follow the rules of %s: %s is %s', async (dialect, sql, rule) => {
  expect(await ruleOf(sql, modelOf(dialect))).toBe(rule);
});

test('a model for another engine refuses everything', async () => {
  expect(await ruleOf('SELECT 1', modelOf('mysql'), { dialect: 'sqlite' })).toBe('sql.engine');
});

test('turning the pass off says so, and admits nothing that the gate refuses', async () => {
  vi.stubEnv('SALLYPORT_GOVERNANCE_ENFORCED', '0');
  const model = modelOf('postgresql');
  expect(await checkSql('SELECT * FROM pg_class', { model })).toEqual({ allowed: true, governed: false });
  expect(await ruleOf('SELECT pg_sleep(1)', model)).toBe('sql.dangerous-function');
});

test('a hidden column is refused in the same words as one that does not exist', async () => {
  const options = { model: modelOf('postgresql'), subjectAreas: ['directory'] };
  const refusalOf = async (name) =>
    JSON.stringify(await checkSql(`SELECT ${name} FROM staff`, options)).replace(name, 'X');
  expect(await refusalOf('salary')).toBe(await refusalOf('salarz'));
  expect(await refusalOf('salarz')).toContain('staff has: id, name.');
  expect(await refusalOf('salarz')).not.toMatch(/salary|Reviews/);
});

test('a column refusal lists at most 5 tables of 40 columns, and a table refusal lists nothing', async () => {
  const numbered = (stem, length) => Array.from({ length }, (_, index) => stem + index);
  const names = numbered('t', 7);
  const model = {
    dialect: 'sqlite',
    tables: Object.fromEntries(names.map((name) => [name, { columns: numbered('c', 50) }])),
  };
  const { remediation } = (await checkSql(`SELECT other FROM ${names}`, { model })).refusal;
  expect([remediation.match(/ has: /g).length, remediation.includes('c39'), remediation.includes('c40')]).toEqual([
    5,
    true,
    false,
  ]);
  expect(JSON.stringify(await checkSql('SELECT 1 FROM t9', { model }))).not.toMatch(/t[0-6]/);
});

test('an alias cannot stand in for a column that a subject area leaves out', async () => {
  const grouped = (alias) => `SELECT lower(name) AS ${alias}, count(*) FROM staff GROUP BY ${alias}`;
  const options = { subjectAreas: ['directory'] };
  expect(await ruleOf(grouped('low'), modelOf('sqlite'), options)).toBe('allowed');
  expect(await ruleOf(grouped('salary'), modelOf('sqlite'), options)).toBe('sql.unresolved');
  expect(await ruleOf(grouped('low'), modelOf('sqlite', { strictNames: true }))).toBe('sql.unresolved');
});

test('a mistake in a model names its place and the nearest name', async () => {
  await expect(ruleOf('SELECT 1', { dialect: 'mysql', tables: { t: { colums: [] } } })).rejects.toThrow(
    /tables\.t\.colums.*"columns"/,
  );
  await expect(ruleOf('SELECT 1', modelOf('mysql'), { subjectAreas: ['dir'] })).rejects.toThrow('"directory"');
});
