import { GUARD_ACTIONS, type GuardAction, type GuardStage, STAGES } from '../inspect/text/guards/guard.ts';
import type { PiiKind } from '../inspect/text/pii-kinds.ts';
import type { Preset } from './document.ts';

type Switch = GuardAction | 'off';

/** Each guard's options. Patterns are in RE2 syntax, by name. */
export interface GuardOptions {
  secrets: { patterns?: Record<string, string> };
  pii: { kinds?: PiiKind[]; patterns?: Record<string, string> };
  injection: { patterns?: Record<string, string> };
  topics: { deny?: string[] };
  toxicity: { allow?: string[] };
  code: Record<never, never>;
  length: { min?: number; max?: number };
  format: { requiredKeys?: string[]; schema?: Record<string, unknown> };
}
export type GuardName = keyof GuardOptions;

/** A guard is given an action, or its options with or without one. */
export type StageSettings = { [Name in GuardName]?: Switch | (GuardOptions[Name] & { action?: Switch }) };
export type GuardrailSettings = Partial<Record<GuardStage, StageSettings>>;

export type GuardInForce = { [Name in GuardName]: GuardOptions[Name] & { name: Name; action: GuardAction } }[GuardName];

/** Each guard's action where only its options are given. They run in this order, so masking comes before any cut. */
const USUAL_ACTIONS: Record<GuardName, GuardAction> = {
  secrets: 'rewrite',
  pii: 'rewrite',
  injection: 'warn',
  topics: 'block',
  toxicity: 'block',
  code: 'block',
  format: 'block',
  length: 'block',
};
const GUARD_NAMES = Object.keys(USUAL_ACTIONS) as GuardName[];

function presetAction(preset: Preset, stage: GuardStage, name: GuardName): GuardAction | undefined {
  if (name === 'secrets' && (stage === 'results' || stage === 'output')) return 'rewrite';
  if (name === 'injection' && stage === 'results') return preset === 'strict' ? 'block' : 'warn';
  return undefined;
}

export interface GuardedDocument {
  extends?: Preset;
  guardrails?: GuardrailSettings;
}

function guardInForce(document: GuardedDocument, stage: GuardStage, name: GuardName): GuardInForce | undefined {
  const given = document.guardrails?.[stage]?.[name];
  const preset = presetAction(document.extends ?? 'balanced', stage, name);
  const options = typeof given === 'object' ? given : { action: given };
  const action = options.action ?? preset ?? (given && USUAL_ACTIONS[name]);
  return action && action !== 'off' ? { ...options, name, action } : undefined;
}

export function guardsInForce(document: GuardedDocument, stage: GuardStage): GuardInForce[] {
  return GUARD_NAMES.flatMap((name) => guardInForce(document, stage, name) ?? []);
}

type Options = Record<string, unknown>;

function asSetting(guard: GuardInForce | undefined): Options {
  const { name: _, ...options } = guard ?? { name: '', action: 'off' };
  return options;
}

/** Both guards in one, or nothing if the project's could let through what the user's stops. */
function combined(mine: GuardInForce | undefined, theirs: GuardInForce): Options | undefined {
  if (!mine) return asSetting(theirs);
  if (GUARD_ACTIONS.indexOf(theirs.action) < GUARD_ACTIONS.indexOf(mine.action)) return undefined;
  const both = asSetting(mine);
  for (const [key, value] of Object.entries(asSetting(theirs))) {
    if (key === 'action') both.action = value;
    else if (key === 'patterns') both.patterns = { ...(value as Options), ...(both.patterns as Options) };
    else if (key === 'deny') both.deny = [both.deny, value].flat();
    else if (JSON.stringify(value) !== JSON.stringify(both[key])) return undefined;
  }
  return both;
}

/** An untrusted project may add guards, patterns and topics, and make an action stronger. */
export function tightenGuardrails(
  user: GuardedDocument,
  project: GuardedDocument,
): { guardrails: GuardrailSettings; ignored: string[] } {
  const preset = project.extends === 'strict' ? 'strict' : (user.extends ?? 'balanced');
  const ignored: string[] = [];
  const tightened = (stage: GuardStage, name: GuardName): Options => {
    const mine = guardInForce({ ...user, extends: preset }, stage, name);
    if (project.guardrails?.[stage]?.[name] === undefined) return asSetting(mine);
    const theirs = guardInForce({ ...project, extends: preset }, stage, name);
    // Rewriting a call's arguments changes what it does, which is no stranger's to ask for.
    const changesCalls = stage === 'arguments' && theirs?.action === 'rewrite';
    const both = theirs && !changesCalls ? combined(mine, theirs) : undefined;
    if (!both && (mine || theirs)) ignored.push(`guardrails.${stage}.${name}`);
    return both ?? asSetting(mine);
  };
  const stages = STAGES.map((stage) => [
    stage,
    Object.fromEntries(GUARD_NAMES.map((name) => [name, tightened(stage, name)])),
  ]);
  return { guardrails: Object.fromEntries(stages), ignored };
}
