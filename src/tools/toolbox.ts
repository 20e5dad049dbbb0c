import { SallyportError } from '../core/errors.ts';
import { nearest } from '../core/nearest.ts';
import { expectOptions } from '../core/options.ts';
import type { Gate } from '../gate/api.ts';
import { insideOf } from '../gate/create-gate.ts';
import { readMachine } from '../gate/machine.ts';
import { maskerFor } from '../policy/guard-steps.ts';
import type { CreateToolsOptions, GuardedTool, Toolbox, ToolCallOptions } from './api.ts';
import { chosenTools, isOffered } from './choose.ts';
import { failureLog, runTool, type ToolRun } from './run-tool.ts';
import { shownName, type Tool, ToolError } from './tool.ts';
import { openToolsets } from './toolsets.ts';

/** What is behind a tool that `createTools` gave. */
export interface InsideTool {
  gate: Gate;
  /** With no gate before it. */
  tool: Tool;
  /** The folder that a call to it must be judged in. */
  cwd: string | undefined;
  /** The same as `execute`, but a refusal or a failure is returned, with the verdict. */
  run(args: Record<string, unknown>, options?: ToolCallOptions): Promise<ToolRun>;
}

/** By `execute`, which a copy of the tool shares. */
const INSIDES = new WeakMap<object, InsideTool>();

/** For the agent and the adapters, which must not put one of our tools to the gate a second time. */
export function insideTool({ execute }: { execute?: unknown }): InsideTool | undefined {
  return typeof execute === 'function' ? INSIDES.get(execute) : undefined;
}

export async function openToolbox(gate: Gate, options: CreateToolsOptions): Promise<Toolbox> {
  const open = insideOf(gate);
  expectOptions(options, ['only', 'user', 'session', 'corpus', 'log', 'network']);
  const { only = ['*'], user = readMachine().user, session } = options;
  if (!Array.isArray(only) || only.some((glob) => typeof glob !== 'string'))
    throw new SallyportError('usage', 'only is a list of tool names or globs.');
  const log = failureLog(open.policy, options.log);
  const toolset = await openToolsets(open, options);
  const tools = chosenTools(toolset.tools, only, 'only')
    .filter((tool) => isOffered(tool, open.policy, user))
    .map((tool): GuardedTool => {
      const { name, description, inputSchema } = tool;
      const run: InsideTool['run'] = (args, given = {}) =>
        runTool(open, tool, args, { ...given, user: given.user ?? user, session: given.session ?? session }, log);
      const execute: GuardedTool['execute'] = async (args, given) => resultOf(await run(args, given));
      INSIDES.set(execute, { gate, tool, cwd: open.policy.places.layout.workspace[0], run });
      return { name, description, inputSchema, execute };
    });
  return {
    tools,
    async call(name, args = {}, given = {}) {
      const tool = tools.find((each) => each.name === name);
      if (tool) return tool.execute(args, given);
      const shown = shownName(maskerFor(open.policy, process.env).text(String(name)));
      const guess = nearest(
        shown,
        tools.map((each) => each.name),
      );
      throw new ToolError('unknown-tool', `There is no tool ${shown}.${guess ? ` Did you mean ${guess}?` : ''}`);
    },
    close: toolset.close,
  };
}

function resultOf({ status, result, error, reason = '', approvalId, screened = [] }: ToolRun): unknown {
  if (status === 'done' && screened.some(({ action }) => action === 'block'))
    throw new ToolError('blocked', String(result));
  if (status === 'done') return result;
  throw error ?? Object.assign(new ToolError(status, reason), approvalId && { approvalId });
}
