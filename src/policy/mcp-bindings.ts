import type { Binding } from './document.ts';

/** The tools of the reference git server and of common SQL servers. */
export const MCP_BINDINGS: Record<string, Binding['args']> = {
  'git_status git_log git_branch': { repo_path: 'list' },
  'git_diff git_diff_staged git_diff_unstaged git_show': { repo_path: 'search' },
  'git_add git_commit git_reset git_create_branch git_checkout git_init': { repo_path: 'write' },
  // Search and GraphQL servers also have a `query` tool, but not one whose argument is `sql`.
  query: { sql: 'sql' },
  mysql_query: { sql: { role: 'sql', language: 'mysql' } },
  'read_query write_query create_table apply_migration run_select_query': { query: 'sql' },
  'execute_sql execute_sql_query': { sql: 'sql', query: 'sql', statement: 'sql' },
  'list_tables describe_table list_schemas list_databases list_datasources get_datasource_schema scan_code': {},
};
