export { createGuardrails } from './gate/create-guardrails.ts';
export type { Guardrails, OwnGuards } from './gate/guardrails.ts';
export type {
  Guard,
  GuardAction,
  GuardReport,
  GuardStage,
  Screening,
  TextFinding,
} from './inspect/text/guards/guard.ts';
export { findInjection } from './inspect/text/injection.ts';
export { findPii } from './inspect/text/pii.ts';
export type { PiiKind } from './inspect/text/pii-kinds.ts';
export {
  defangDelimiters,
  fenceUntrusted,
  isNearDuplicate,
  sanitizeText,
  stripLoneSurrogates,
} from './inspect/text/sanitize.ts';
export { findSecrets } from './inspect/text/secrets.ts';
export type { Span } from './inspect/text/span.ts';
export type { GuardrailSettings } from './policy/guard-settings.ts';
