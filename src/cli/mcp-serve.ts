import { SallyportError } from '../core/errors.ts';
import { ownTools } from '../doors/mcp/own-tools.ts';
import { OWN_SERVER } from '../policy/well-known-tools.ts';
import { chosenTools, isOffered } from '../tools/choose.ts';
import { openToolsets } from '../tools/toolsets.ts';
import { log, openGate, type ServingOptions, serve } from './mcp.ts';

/** Whoever serves a database to be read may not mean to let its file be replaced, or its rows be sent out. */
const REACHES_FURTHER = /^(\w+_file|list_directory|fetch)$/;

export async function serveOwnTools(options: ServingOptions & { tools?: string }): Promise<number> {
  const gate = await openGate(options, [], []);
  const toolset = await openToolsets(gate.toolHost(OWN_SERVER));
  try {
    const { user } = await gate.caller();
    const globs = (options.tools ?? '*').split(/[\s,]+/).filter(Boolean);
    const { policy } = gate.loaded;
    const isForSql = options.tools === undefined && policy.document.sql?.datasources && !policy.document.toolbox;
    if (isForSql)
      log('The file and fetch tools are left out beside a datasource. To serve them, name them in --tools.');
    const tools = chosenTools(toolset.tools, globs, '--tools').filter(
      (tool) => isOffered(tool, policy, user) && !(isForSql && REACHES_FURTHER.test(tool.name)),
    );
    if (tools.length === 0)
      throw new SallyportError(
        'usage',
        `There is no tool to serve to ${user}. See tools.deny. The SQL tools need a datasource under sql.datasources in the policy.`,
      );
    return await serve(gate.guard(OWN_SERVER, ownTools({ tools, caller: () => gate.caller(), log })), options);
  } finally {
    await toolset.close();
    await gate.close();
  }
}
