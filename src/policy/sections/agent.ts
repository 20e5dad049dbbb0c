import type { Section } from './section.ts';

export type AgentSettings = Record<never, never>;

export const AGENT_SECTION: Section = { schema: {} };
