export type { ServerOptions } from './doors/http/options.ts';
export { type Server, startServer } from './doors/http/server.ts';
