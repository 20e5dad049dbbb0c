import type { AgentMessage, AgentResult } from './api.ts';
import { maskedArgs, type Setup } from './context.ts';
import type { Stop } from './meter.ts';
import { approvalIdsOf, type RunState } from './state.ts';
import { messagesOf } from './transcript.ts';

export function resultOf(setup: Setup, state: RunState, { reason: stopReason, message: reason }: Stop): AgentResult {
  const { runId, agent, session, input, turns, usage } = state;
  const shown = (args: Record<string, unknown>): Record<string, unknown> => maskedArgs(setup, args);
  const messages: AgentMessage[] =
    input === undefined || stopReason === 'paused'
      ? []
      : [{ role: 'user', content: input }, ...turns.flatMap((turn) => messagesOf(turn, shown))];
  return {
    runId,
    agent,
    session,
    output: stopReason === 'blocked' ? '' : (turns.findLast(({ text }) => text.trim() !== '')?.text ?? ''),
    stopReason,
    reason,
    usage: { ...usage },
    steps: turns.map(({ model, cached, text, calls }) => ({
      model,
      cached,
      text,
      calls: calls.map(({ callId, tool, args, status = 'pending', result = '' }) => ({
        callId,
        tool,
        args: shown(args),
        status,
        result,
      })),
    })),
    messages,
    approvalIds: approvalIdsOf(state),
  };
}
