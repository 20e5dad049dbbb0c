export { guardOptions } from './doors/frameworks/claude-agent.ts';
export type { AdapterOptions } from './doors/frameworks/options.ts';
