import type { Gate } from './gate/api.ts';
import type { CreateToolsOptions, Toolbox } from './tools/api.ts';

export type {
  CreateToolsOptions,
  GuardedTool,
  Toolbox,
} from './tools/api.ts';
export { calculate } from './tools/calculator/calculate.ts';
export { ToolError } from './tools/tool.ts';

/**
 * Sallyport's own tools, behind this gate. Each call is judged, recorded and screened.
 *
 * @example
 * const toolbox = await createTools(await createGate());
 * const text = await toolbox.call('read_file', { path: 'README.md' });
 */
export async function createTools(gate: Gate, options: CreateToolsOptions = {}): Promise<Toolbox> {
  return (await import('./tools/toolbox.ts')).openToolbox(gate, options);
}
