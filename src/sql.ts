export { type CheckSqlOptions, checkSql, type SqlVerdict } from './inspect/sql/check-sql.ts';
export type { SqlModel, SqlModelColumn, SqlModelTable, SqlSubjectArea } from './inspect/sql/model/model.ts';
export type { SqlRefusal } from './inspect/sql/refusal.ts';
