import { messageOf } from '../core/errors.ts';
import { printable } from '../core/text.ts';
import type { RunResult } from '../gate/api.ts';
import type { OpenGate } from '../gate/create-gate.ts';
import { readMachine } from '../gate/machine.ts';
import { maskerFor } from '../policy/guard-steps.ts';
import type { Policy } from '../policy/policy.ts';
import type { ToolCallOptions } from './api.ts';
import { withoutFolders } from './folders.ts';
import { type FailureLog, safeFailure, type Tool, ToolError } from './tool.ts';

export interface ToolRun extends RunResult {
  error?: ToolError;
}

/** Masks each line. With no `log` of the user's, a cause that the caller was not told goes to standard error. */
export function failureLog(policy: Policy, log?: (message: string) => void): FailureLog {
  return (message, isWithheld) => {
    if (!log && !isWithheld) return;
    const line = printable(maskerFor(policy, process.env).text(message));
    if (log) log(line);
    else process.stderr.write(`sallyport: ${line}\n`);
  };
}

/**
 * Runs one call of a tool through the gate, once. A relative path starts at the first workspace root, for the gate as
 * for the tool.
 */
export async function runTool(
  { pipeline, policy }: Pick<OpenGate, 'pipeline' | 'policy'>,
  tool: Tool,
  args: Record<string, unknown>,
  { user = readMachine().user, session, callId, signal }: ToolCallOptions = {},
  log: FailureLog = failureLog(policy),
): Promise<ToolRun> {
  const call = { tool: tool.name, args, cwd: policy.places.layout.workspace[0], user, session, callId, signal };
  let failure: ToolError | undefined;
  const execute = (checked: Record<string, unknown>): Promise<unknown> =>
    tool.execute(checked, { user, session, signal }).catch((error) => {
      failure = safeFailure(tool.name, signal?.aborted ? cancelled() : error, log);
      throw failure;
    });
  const { error, ...run } = await pipeline.run(call, execute);
  if (run.reason !== undefined) run.reason = withoutFolders(policy, run.reason, args);
  if (run.status !== 'failed') return run;
  if (error instanceof ToolError) return { ...run, error };
  // Screening gives a plain error in place of one whose message it changed.
  const { kind, id } = failure ?? { kind: 'internal', id: undefined };
  return {
    ...run,
    error: signal?.aborted ? cancelled() : Object.assign(new ToolError(kind, messageOf(error)), { id }),
  };
}

const cancelled = (): ToolError => new ToolError('cancelled', 'The call was cancelled.');
