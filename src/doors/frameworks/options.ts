import type { Gate } from '../../gate/api.ts';
import type { Toolbox } from '../../tools/api.ts';

/** `Context` is what the framework knows about the run that makes a call. */
export interface AdapterOptions<Context = unknown> {
  /** By default, one gate for the process, on the policy that `createGate()` finds. */
  gate?: Gate | undefined;
  /** Sallyport's own tools, from `createTools`, to offer beside yours. */
  toolbox?: Toolbox | undefined;
  /** The conversation. What one of its calls has read counts against the later ones. */
  session?: string | ((context: Context) => string | undefined) | undefined;
  user?: string | ((context: Context) => string | undefined) | undefined;
}
