export { guardTools } from './doors/frameworks/ai-sdk.ts';
