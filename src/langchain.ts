export { gateMiddleware } from './doors/frameworks/langchain.ts';
