export { guardAgent } from './doors/frameworks/openai-agents.ts';
export type { AdapterOptions } from './doors/frameworks/options.ts';
