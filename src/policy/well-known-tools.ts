import { names } from '../core/text.ts';
import type { ArgumentRole } from './argument-roles.ts';
import type { Binding } from './document.ts';
import { MCP_BINDINGS } from './mcp-bindings.ts';

const each = (role: ArgumentRole, keys: string): Binding['args'] =>
  Object.fromEntries(keys.split(' ').map((key) => [key, role]));
const paths = (role: ArgumentRole): Binding['args'] =>
  each(role, 'file_path path filePath absolute_path target_file paths');
const FOLDER = { dir_path: 'cwd', directory: 'cwd', workdir: 'cwd', cwd: 'cwd', working_directory: 'cwd' } as const;

/** Sallyport's file, shell and fetch tools have well-known names and arguments. These are its others. */
const OWN_NAMES = 'calculate word_count search_corpus remember_fact recall_facts forget_fact';
export const OWN_TOOLS = names(OWN_NAMES);

/** The tools of Claude Code, Codex, Gemini CLI, Cursor, Copilot CLI and the reference MCP servers. */
const BOUND: Record<string, Binding['args']> = {
  ...MCP_BINDINGS,
  'Bash bash Shell shell run_shell_command shell_command exec_command local_shell shell_execute': {
    command: 'shell',
    cmd: 'shell',
    ...FOLDER,
  },
  'write_stdin write_bash': { chars: 'keys', input: 'keys' },
  run_sql: { query: 'sql', sql: 'sql' },
  Monitor: { command: 'shell', 'ws.url': 'url' },
  'PowerShell powershell': { command: { role: 'shell', language: 'powershell' } },
  'Read NotebookRead read_file view view_image read_text_file read_media_file read_multiple_files': {
    ...paths('read'),
    notebook_path: 'read',
  },
  read_many_files: { include: 'filter', paths: 'filter' },
  'Write Edit MultiEdit NotebookEdit StrReplace write_file replace edit_file create_file create edit create_directory':
    {
      ...paths('write'),
      notebook_path: 'write',
      ...each(
        'content',
        'content contents file_text new_string new_str new_source edits.new_string edits.newText code_edit',
      ),
      ...each('replaced', 'old_string old_str edits.old_string edits.oldText'),
    },
  'Delete delete_file': paths('delete'),
  move_file: { source: 'move', destination: 'write' },
  apply_patch: { command: 'patch', input: 'patch', patch: 'patch' },
  'Grep grep rg grep_search search_file_content': {
    path: 'search',
    paths: 'search',
    dir_path: 'search',
    file_path: 'search',
    glob: 'filter',
    include: 'filter',
    include_pattern: 'filter',
    output_mode: 'search-mode',
  },
  'Glob glob': { path: 'list', dir_path: 'list', target_directory: 'list', pattern: 'filter', glob_pattern: 'filter' },
  'LS list_directory list_directory_with_sizes directory_tree search_files get_file_info': {
    path: 'list',
    dir_path: 'list',
    target_directory: 'list',
  },
  'WebFetch fetch': { url: 'url' },
  web_fetch: { url: 'url', prompt: 'urls-in-text' },
  [OWN_NAMES]: {},
};

/** The name under which Sallyport serves its own tools. */
export const OWN_SERVER = 'sallyport';

/** What the model writes about a call, which changes nothing that the call does. */
const COSMETIC = ['description', 'justification', 'explanation', 'instruction'];

const bound = (name: string, args: Binding['args']): Binding =>
  name === 'replace' || Object.values(args).includes('shell') ? { args, cosmetic: COSMETIC } : { args };

export const WELL_KNOWN_BINDINGS = new Map<string, Binding>(
  Object.entries(BOUND).flatMap(([list, args]) =>
    list.split(' ').map((name): [string, Binding] => [name, bound(name, args)]),
  ),
);

/** Hosts' own tools that plan, ask, search the web or delegate. A sub-agent's calls are judged in their turn. */
export const TOOLS_WITHOUT_EFFECTS =
  names(`Agent Task TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop BashOutput
  KillShell AskUserQuestion EnterPlanMode ExitPlanMode Skill ToolSearch WebSearch LSP ReadLints SemanticSearch
  update_plan request_user_input spawn_agent wait_agent close_agent web_search google_web_search write_todos ask_user
  enter_plan_mode exit_plan_mode activate_skill get_internal_docs update_topic invoke_agent complete_task
  list_background_processes read_background_output task report_intent update_todo read_bash list_bash stop_bash
  list_allowed_directories list_mcp_resources tracker_add_dependency tracker_create_task tracker_get_task
  tracker_list_tasks tracker_update_task tracker_visualize save_memory`);
