import type { Origin, ToolCall } from '../core/call.ts';
import type { Finding, Verdict } from '../core/verdict.ts';
import type { Screening, TextFinding } from '../inspect/text/guards/guard.ts';
import type { Screened } from '../inspect/text/guards/pipeline.ts';
import type { StoredAnswer } from '../store/approvals.ts';
import type { Store } from '../store/store.ts';
import type { Admission } from './admission.ts';
import type { Approval, Authorization, Execute, Outcome, RunResult } from './api.ts';
import type { Guardrails } from './guardrails.ts';
import type { Wait, WaitEnding } from './review.ts';
import type { ResultOptions } from './screener.ts';

/** `unconfirmed` is a tool that asked a person instead of acting. */
export type Ending = { error?: unknown; screened?: TextFinding[] } | 'unconfirmed' | 'unknown';

/** What the caller knows about a call, beyond the call itself. */
export interface Known {
  origin?: Origin | undefined;
  /** Its own objections, which join the policy's. */
  findings?: Finding[] | undefined;
}

/** What a door asks of the gate, whether that runs in this process or in a service. */
export interface Authority {
  readonly guardrails: Guardrails;
  check(call: ToolCall, origin?: Origin): Promise<Verdict>;
  authorize(call: ToolCall): Promise<Authorization>;
  complete<Result>(ticket: string, outcome?: Outcome<Result>): Promise<Result | undefined>;
  /** For a host that reports a call's end without its ticket. `output` is absent if the call gave the model nothing. */
  completeCall(
    call: ToolCall,
    error: unknown,
    output?: { value: unknown } & ResultOptions,
  ): Promise<Screened | undefined>;
  run<Result>(call: ToolCall, execute: Execute<Result>, known?: Known): Promise<RunResult<Result>>;
  /** The same gate for one MCP server, whose tools are judged under their own names. Do not close it. */
  forServer(server: string, given: { cwd: string; env: Record<string, string> | undefined }): Authority;
  /**
   * For a door that executes an authorised call at once, and then passes the admission to `finish`. `waited` is the
   * same attempt, before its request was settled.
   */
  admit(call: ToolCall, origin: Origin, waited?: Admission): Promise<Admission>;
  waitFor(admission: Admission, wait: Wait): Promise<WaitEnding>;
  /** The call has happened, so a failure to record that is only reported. */
  finish(admission: Admission, outcome: Ending): Promise<void>;
  screen(text: string, call?: ToolCall): Promise<Screening>;
  /** Screens what an admitted call gave. */
  screenResult(admission: Admission, value: unknown, hides: ResultOptions['hides']): Promise<Screened>;
  /** Screens what came from a call that was not admitted here. */
  screenFrom(call: ToolCall, value: unknown, options?: ResultOptions, origin?: Origin): Promise<Screened>;
  screenDescription(value: unknown, call: () => Promise<ToolCall>, origin: Origin): Promise<Screened>;
  approvals(): Promise<Approval[]>;
  answer(id: string, answer: StoredAnswer): Promise<void>;
  /** Takes back a request whose call will not be made, with any answer to it. Whoever raised it may. */
  withdraw(id: string): Promise<void>;
  /** This machine's, which for a remote gate has neither the approvals nor the record. */
  store(): Promise<Store>;
  close(): Promise<void>;
}
