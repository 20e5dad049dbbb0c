import { messageOf } from '../../core/errors.ts';
import { GUARD_ACTIONS, STAGES } from '../../inspect/text/guards/guard.ts';
import { PII_KINDS } from '../../inspect/text/pii-kinds.ts';
import type { PolicyDocument } from '../document.ts';
import {
  type GuardInForce,
  type GuardName,
  type GuardrailSettings,
  guardsInForce,
  tightenGuardrails,
} from '../guard-settings.ts';
import type { KeyPath, Problem } from '../problem.ts';
import { about, count, listOf, mapOf, object, type Schema, someOf, text } from '../schema-parts.ts';
import type { Section } from './section.ts';

export const FLOW_LABELS = ['untrusted', 'private', 'sends'] as const;
/** A tool gives untrusted content, gives private data, or sends data out. */
export type FlowLabel = (typeof FLOW_LABELS)[number];

/** Each label takes globs for the names of tools. */
export interface FlowSettings extends Partial<Record<FlowLabel, string[]>> {
  /** Tools whose names are no guide to their labels. */
  neutral?: string[];
  privateFiles?: string[];
  untrustedFiles?: string[];
  /** Globs for recipients, git remotes and forges that may be sent anything, as the hosts in `hosts.allow` may. */
  destinations?: string[];
}

export interface TextSettings {
  guardrails?: GuardrailSettings;
  flow?: FlowSettings;
}

export interface TextBinding {
  /** The tool's labels, in place of those that its name suggests. */
  flow?: FlowLabel[];
  /** The arguments that say whom it sends to. */
  recipients?: string[];
}

/** The labels that an untrusted project adds. They are kept apart, so that they never stand in for a default. */
export interface AddedLabels {
  projectFlow?: FlowSettings;
}

const action: Schema = { enum: [...GUARD_ACTIONS, 'off'] };
const patterns = about('More patterns, by name, in RE2 syntax.', mapOf(text));
const guard = (description: string, options: Record<string, Schema>): Schema =>
  about(description, { anyOf: [action, object({ action, ...options })] });

const GUARDS: Record<GuardName, Schema> = {
  secrets: guard('Keys, tokens and passwords. rewrite masks them.', { patterns }),
  pii: guard('Personal data. rewrite masks it.', { kinds: listOf({ enum: PII_KINDS }), patterns }),
  injection: guard('Orders aimed at a model. warn annotates, rewrite removes and block withholds.', { patterns }),
  topics: guard('Words and phrases in any script. A final * stands for any ending.', { deny: someOf(text) }),
  toxicity: guard('English profanity, insults and threats.', { allow: listOf(text) }),
  code: guard('Fenced code with a blocking violation. rewrite removes the block.', {}),
  format: guard('The text must be JSON. rewrite takes it out of a code fence.', {
    requiredKeys: listOf(text),
    schema: about('A JSON Schema: 2020-12, or draft 7 if it says so.', mapOf({})),
  }),
  length: guard('In characters. rewrite cuts the text.', { min: count, max: count }),
};
const stage = (description: string): Schema => about(description, object(GUARDS));

function eachGuard(document: PolicyDocument): { path: KeyPath; guard: GuardInForce }[] {
  return STAGES.flatMap((name) =>
    guardsInForce(document, name).map((guard) => ({ path: ['guardrails', name, guard.name], guard })),
  );
}

async function mistakeIn(guard: GuardInForce): Promise<string | undefined> {
  if (guard.name === 'topics' && !guard.deny?.every((topic) => /[\p{L}\p{N}\p{So}]/u.test(topic)))
    return 'List the words and phrases to look for under "deny".';
  if (guard.name === 'length' && !guard.min && !guard.max) return 'Give a "min" or a "max".';
  if (guard.name === 'length' && (guard.min ?? 0) > (guard.max ?? Number.POSITIVE_INFINITY))
    return '"min" is above "max".';
  const name = Object.keys(('patterns' in guard && guard.patterns) || {}).find((key) => !/^[\w.-]{1,60}$/.test(key));
  if (name !== undefined) return `"${name}" cannot name a pattern. Use up to 60 letters, digits and hyphens.`;
  if (guard.name !== 'format' || !guard.schema) return undefined;
  try {
    await (await import('../../inspect/text/guards/json-schema.ts')).compileSchema(guard.schema);
    return undefined;
  } catch (error) {
    return `The schema is not valid: ${messageOf(error)}.`;
  }
}

/** A project's settings, with the labels that the user gave to their own tools and files. */
export function withLabelsOf(user: FlowSettings, project: FlowSettings = {}): FlowSettings {
  const keys = [...FLOW_LABELS, 'privateFiles', 'untrustedFiles'] as const;
  return {
    ...project,
    ...Object.fromEntries(keys.map((key) => [key, [...(user[key] ?? []), ...(project[key] ?? [])]])),
  };
}

function tighten(user: PolicyDocument, project: PolicyDocument): ReturnType<NonNullable<Section['tighten']>> {
  const { guardrails, ignored } = tightenGuardrails(user, project);
  const loosening = (['neutral', 'destinations'] as const).filter((key) => project.flow?.[key]);
  const added: AddedLabels = { projectFlow: project.flow };
  return { settings: { guardrails, ...added }, ignored: [...ignored, ...loosening.map((key) => `flow.${key}`)] };
}

export const TEXT_SECTION: Section = {
  schema: {
    guardrails: about(
      'Guards on text. Each can warn, rewrite or block.',
      object({
        input: stage("A user's input."),
        output: stage("A model's output. Secrets are masked by default."),
        arguments: stage("A tool's arguments."),
        results: stage("A tool's results. By default secrets are masked and injections annotated."),
      }),
    ),
    flow: about(
      'Labels for following data from call to call.',
      object({
        untrusted: about('Tools that give content which an outsider may have written.', listOf(text)),
        private: about('Tools that give private data.', listOf(text)),
        sends: about('Tools that send data out.', listOf(text)),
        neutral: about('Tools whose names are no guide to their labels.', listOf(text)),
        untrustedFiles: about('Globs for files that an outsider may have written.', listOf(text)),
        privateFiles: about('Globs for files that hold private data.', listOf(text)),
        destinations: about('Recipients, git remotes and forges that may be sent anything.', listOf(text)),
      }),
    ),
  },
  bindingSchema: {
    flow: about('Its labels, in place of those that its name suggests.', listOf({ enum: FLOW_LABELS })),
    recipients: about('The arguments that say whom it sends to.', listOf(text)),
  },
  patterns: (document) =>
    document.guardrails
      ? eachGuard(document).flatMap(({ path, guard }) =>
          Object.entries(('patterns' in guard && guard.patterns) || {}).map(([name, pattern]) => ({
            path: [...path, 'patterns', name],
            pattern,
          })),
        )
      : [],
  async prepare(document) {
    const problems: Problem[] = [];
    for (const { path, guard } of document.guardrails ? eachGuard(document) : []) {
      const message = await mistakeIn(guard);
      if (message) problems.push({ path, message });
    }
    return problems;
  },
  tighten,
};
