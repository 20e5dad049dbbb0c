export { gateMiddleware } from './doors/frameworks/langchain.ts';
export type { AdapterOptions } from './doors/frameworks/options.ts';
