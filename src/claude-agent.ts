export { guardOptions } from './doors/frameworks/claude-agent.ts';
