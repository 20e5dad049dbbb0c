import type { Inspector } from '../expand.ts';

export const inspectCodeEffect: Inspector = () => undefined;
