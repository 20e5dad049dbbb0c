const KB = 1024;

/** Every bound on SQL. `docs/sql.md` lists them for users. */
export const SQL_LIMITS = {
  statementChars: 256 * KB,
  /** Brackets and CASE together. The parser for the other dialects misreads a statement near 47. */
  nesting: 40,
  /** Operators in one expression, or branches in one set operation. That parser's stack ends near 750. */
  chainedTerms: 500,
  /** Tables, subqueries and CTEs in one statement. */
  sources: 1000,
  scriptBytes: 4096 * KB,
  scriptIncludes: 50,
  echoedChars: 64,
  listedTables: 5,
  listedColumns: 40,
} as const;
