import type { Section } from './section.ts';

export type SqlSettings = Record<never, never>;
export type SqlBinding = Record<never, never>;

export const SQL_SECTION: Section = { schema: {} };
