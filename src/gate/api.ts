import type { ToolCall } from '../core/call.ts';
import type { Verdict } from '../core/verdict.ts';
import type { PolicyDocument } from '../policy/document.ts';

export interface GateOptions {
  /** A policy file or object, which applies in full. By default the user's and the workspace's policies are found. */
  policy?: string | PolicyDocument | undefined;
  /** Where the session begins. The workspace is its git root, or else this folder. */
  cwd?: string | undefined;
  /** The path of a SQLite file, or `memory`. The default is in `SALLYPORT_HOME`. */
  store?: string | undefined;
  /** Asks a person about a call that `run` holds for review. Without it, such a call is refused. */
  onReview?: ((request: ReviewRequest) => ReviewAnswer | Promise<ReviewAnswer>) | undefined;
  /** How long `onReview` may take. The default is ten minutes. */
  reviewTimeoutMs?: number | undefined;
  observers?: Observer[] | undefined;
}

export interface ReviewRequest {
  call: ToolCall;
  verdict: Verdict;
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal;
}

/** Only `true` or `{ approved: true }` approves. */
export type ReviewAnswer = boolean | { approved: boolean; reason?: string };

/** Each event is a masked copy. Nothing that an observer does or throws changes a call. */
export interface Observer {
  onPolicyDecision?(event: { call: ToolCall; verdict: Verdict }): unknown;
  onReviewRequested?(event: { call: ToolCall; verdict: Verdict }): unknown;
  onReviewAnswered?(event: { call: ToolCall; approved: boolean; reason?: string }): unknown;
  onCallCompleted?(event: { ticket: string; status: 'done' | 'failed'; error?: string }): unknown;
  /** Something that the user should know, such as an ignored setting or a failure to record. */
  onNotice?(event: { message: string }): unknown;
}

export type Authorization =
  | { status: 'authorized'; verdict: Verdict; ticket: string }
  | { status: 'denied' | 'pending'; verdict: Verdict; ticket?: undefined };

/** How an authorised call ended. It failed if `error` is given. */
export interface Outcome<Result = unknown> {
  result?: Result;
  error?: unknown;
}

export interface RunResult<Result = unknown> {
  status: 'done' | 'failed' | 'denied' | 'pending';
  verdict: Verdict;
  /** What `execute` returned. */
  result?: Result;
  /** What `execute` threw. It is not masked, so do not pass it on to a model or a remote caller. */
  error?: unknown;
  /** Why the call was denied, in words that are safe to give to the model. */
  reason?: string;
}

/** Carries out a call, with the very arguments that were checked. */
export type Execute<Result> = (
  args: Record<string, unknown>,
  context: { signal: AbortSignal | undefined },
) => Result | Promise<Result>;

export interface Gate {
  /** Judges a call. It records and changes nothing. */
  check(call: ToolCall): Promise<Verdict>;
  /** Judges and records a call. Execute it only if it is `authorized`, and then pass its ticket to `complete`. */
  authorize(call: ToolCall): Promise<Authorization>;
  /** Records how an authorised call ended, and returns its result. */
  complete<Result>(ticket: string, outcome?: Outcome<Result>): Promise<Result | undefined>;
  /** Authorises, asks `onReview` if need be, executes and completes. */
  run<Result>(call: ToolCall, execute: Execute<Result>): Promise<RunResult<Result>>;
  close(): Promise<void>;
}
