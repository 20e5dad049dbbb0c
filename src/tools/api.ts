import type { Duplex } from 'node:stream';

export interface CorpusDocument {
  id: string;
  title?: string | undefined;
  text: string;
}

/** How `fetch` reaches the network. Its checks apply to whatever these give. */
export interface FetchNetwork {
  /** All the addresses of a host name. The default asks the system's resolver. */
  resolve?: ((hostname: string) => Promise<string[]>) | undefined;
  /** Opens a connection to an address that has passed the checks. TLS is added on top of it. */
  connect?: ((address: string, port: number, signal: AbortSignal) => Promise<Duplex>) | undefined;
}

export interface ToolOptions {
  /** What `search_corpus` searches: documents, or texts by their ids. It takes the place of the policy's corpus. */
  corpus?: CorpusDocument[] | Record<string, string> | undefined;
  network?: FetchNetwork | undefined;
}

/** Who is calling. Your code sets this, never the model. */
export interface ToolCaller {
  /** The default is this process's user. */
  user?: string | undefined;
  session?: string | undefined;
}

export interface ToolCallOptions extends ToolCaller {
  callId?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface CreateToolsOptions extends ToolOptions, ToolCaller {
  /** Globs for the names of the tools that you want. The default is all that the policy offers. */
  only?: string[] | undefined;
  /** Gets a line for each failure, with its id. By default, standard error gets those whose cause was withheld. */
  log?: ((message: string) => void) | undefined;
}

/** A tool that cannot be run without its gate. */
export interface GuardedTool {
  name: string;
  description: string;
  /** A JSON Schema for the arguments. */
  inputSchema: Record<string, unknown>;
  /** Gives the screened result. It rejects with a `ToolError` if the call is refused, waits for review or fails. */
  execute(args: Record<string, unknown>, options?: ToolCallOptions): Promise<unknown>;
}

export interface Toolbox {
  tools: GuardedTool[];
  /** Executes the tool with this name. */
  call(name: string, args?: Record<string, unknown>, options?: ToolCallOptions): Promise<unknown>;
  /** Stops the commands and queries that are still running. The gate stays open. */
  close(): Promise<void>;
}
