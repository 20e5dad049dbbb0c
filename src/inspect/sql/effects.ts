import type { Inspector } from '../expand.ts';

export const inspectSqlEffect: Inspector = () => undefined;
