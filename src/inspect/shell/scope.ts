import type { Choices } from './choices.ts';
import type { Session } from './session.ts';
import type { Outcome, State, Status } from './state.ts';
import type { ParsedScript } from './syntax.ts';

export type Output = (text: string) => void;

export interface Mount {
  inside: string;
  /** A path on this machine, or `undefined` for a named volume. */
  outside: string | undefined;
}

/** A machine or container other than this one. */
export interface Remote {
  name: string;
  /** Files in a `throwaway` container vanish with it; those in a `container` are its own business until deleted. */
  kind: 'machine' | 'container' | 'throwaway';
  mounts?: Mount[];
}

/** The evaluator, as the parts that it calls see it. */
export interface Interpreter {
  runScript(script: ParsedScript, state: State, scope: Scope): Outcome[];
  runText(text: string, state: State, scope: Scope): Outcome[];
  runFile(path: string, state: State, scope: Scope): Outcome[];
  runProgram(argv: string[], state: State, scope: Scope): Status;
}

/** Where a command runs, as opposed to what earlier commands left behind. */
export interface Scope {
  readonly session: Session;
  readonly interpreter: Interpreter;
  readonly stdin: string;
  readonly stdout: Output;
  readonly depth: number;
  readonly remote?: Remote | undefined;
  /** The script on disk being read. Like any program it may do unknown things, so only what is certain is reported. */
  readonly script?: string | undefined;
  /** The functions and scripts that are running. */
  readonly callers: readonly string[];
  /** Handlers to judge when the current text ends. */
  readonly traps: { command: string; state: State }[];
  readonly concurrent?: boolean;
  /** `set -e` does not apply here. */
  readonly isCondition?: boolean;
  /** It runs only if a test turns out one way. */
  readonly mayBeSkipped?: boolean | undefined;
  /** Set while a substitution collects the output. */
  readonly choices?: Choices | undefined;
  readonly via?: string[] | undefined;
}

/** A scope with the state that expanding a command's words may change. */
export interface Frame {
  state: State;
  readonly scope: Scope;
  /** For the substitutions in the command's words. */
  readonly choices?: Choices;
}

export const REMOTE_HOME = '/home/remote';

/** Runs `work` and returns what it prints. */
export function capture(scope: Scope, work: (scope: Scope) => void): string {
  let text = '';
  const stdout: Output = (chunk) => {
    scope.session.produce(chunk.length);
    text += chunk;
  };
  work({ ...scope, stdout });
  return text;
}
