export { guardTools } from './doors/frameworks/ai-sdk.ts';
export type { AdapterOptions } from './doors/frameworks/options.ts';
