import type { Section } from './section.ts';

export type ToolSettings = Record<never, never>;

export const TOOLS_SECTION: Section = { schema: {} };
