import type { Section } from './section.ts';

export type TextSettings = Record<never, never>;
export type TextBinding = Record<never, never>;

export const TEXT_SECTION: Section = { schema: {} };
