import type { Section } from './section.ts';

export type CodeSettings = Record<never, never>;
export type CodeBinding = Record<never, never>;

export const CODE_SECTION: Section = { schema: {} };
