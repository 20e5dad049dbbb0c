import { SallyportError } from '../core/errors.ts';
import { nearest } from '../core/nearest.ts';
import { ownTools } from '../doors/mcp/own-tools.ts';
import { matchesWildcard } from '../inspect/glob.ts';
import type { Tool } from '../tools/tool.ts';
import { openToolsets } from '../tools/toolsets.ts';
import { log, openGate, type ServingOptions, serve } from './mcp.ts';

const SERVER_NAME = 'sallyport';

export async function serveOwnTools(options: ServingOptions & { tools?: string }): Promise<number> {
  const gate = await openGate(options, [], []);
  const toolset = await openToolsets(gate.loaded.policy);
  try {
    const { user } = await gate.caller();
    const tools = chosen(toolset.tools, options.tools).filter((tool) => tool.isOffered?.(user) ?? true);
    if (tools.length === 0)
      throw new SallyportError(
        'usage',
        `There is no tool to serve to ${user}. The SQL tools need a datasource under sql.datasources in the policy.`,
      );
    return await serve(gate.guard(SERVER_NAME, ownTools({ tools, caller: () => gate.caller(), log })), options);
  } finally {
    await toolset.close();
    await gate.close();
  }
}

function chosen(tools: Tool[], list = '*'): Tool[] {
  const names = tools.map(({ name }) => name);
  const globs = list.split(/[\s,]+/).filter(Boolean);
  const idle = globs.find((glob) => !names.some((name) => matchesWildcard(glob, name)));
  if (idle)
    throw new SallyportError('usage', `--tools: no tool matches "${idle}". Did you mean "${nearest(idle, names)}"?`);
  return tools.filter(({ name }) => globs.some((glob) => matchesWildcard(glob, name)));
}
