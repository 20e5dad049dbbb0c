export interface ToolContext {
  user: string;
  session?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** A tool that Sallyport itself carries out. Whoever serves it sends each call through the gate first. */
export interface Tool<Result = unknown> {
  name: string;
  description: string;
  /** A JSON Schema for the arguments. `execute` checks them itself. */
  inputSchema: Record<string, unknown>;
  /** Returns JSON data. Only a `ToolError`'s message may be shown to the caller. */
  execute(args: Record<string, unknown>, context: ToolContext): Promise<Result>;
}

/** A failure whose message is safe to give to a model or a remote caller. */
export class ToolError extends Error {
  override readonly name = 'ToolError';
  readonly kind: string;

  constructor(kind: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}
