import * as z from 'zod/mini';
import { ARGUMENT_ROLES, PRESETS } from './document.ts';

const about = <T extends z.ZodMiniType>(description: string, schema: T): z.ZodMiniOptional<T> =>
  z.optional(schema.check(z.describe(description)));

const text = z.string().check(z.minLength(1), z.maxLength(1000));
const texts = z.array(text);
const decision = z.enum(['allow', 'review', 'deny']);
const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const role = z.enum(ARGUMENT_ROLES);

const nameLists = (what: string): z.ZodMiniObject =>
  z.strictObject({
    deny: about(`${what} that are always refused.`, texts),
    review: about(`${what} that wait for a person.`, texts),
    allow: about(`${what} that need no review for their name. Their effects are still judged.`, texts),
  });

const valueTests = {
  equals: z.optional(scalar),
  oneOf: z.optional(z.array(scalar).check(z.minLength(1))),
  glob: z.optional(text),
  matches: about('A regular expression in RE2 syntax: no lookahead or backreferences.', text),
  above: z.optional(z.number()),
  below: z.optional(z.number()),
};

const someTexts = texts.check(z.minLength(1));
const examples = z.array(
  z.union([z.string(), z.strictObject({ tool: text, args: z.optional(z.record(z.string(), z.unknown())) })]),
);

const rule = z.strictObject({
  id: text,
  decision,
  message: about('What the agent and the reviewer are told.', text),
  hint: about('A safe way on.', text),
  when: z.strictObject({
    tool: about('Globs for the name of the tool.', someTexts),
    args: about(
      'Conditions on arguments, by name.',
      z.record(
        z.string(),
        z.strictObject({ ...valueTests, exists: z.optional(z.boolean()), not: z.optional(z.strictObject(valueTests)) }),
      ),
    ),
    program: about('A program with some of its arguments, such as "git push".', someTexts),
    path: about('Globs: absolute, from ~, or relative to the workspace.', someTexts),
    access: about(
      'Which uses of the path count. The default is all.',
      z.array(z.enum(['read', 'write', 'delete'])).check(z.minLength(1)),
    ),
    host: about('Host names, globs or address ranges.', someTexts),
  }),
  examples: about(
    'Commands or calls, checked when the policy loads.',
    z.strictObject({ match: z.optional(examples), noMatch: z.optional(examples) }),
  ),
});

const binding = z.strictObject({
  args: z.record(z.string(), z.union([role, z.strictObject({ role, language: z.optional(text) })])),
});
const count = z.int().check(z.minimum(1));

export const policySchema = z.strictObject({
  $schema: z.optional(z.string()),
  version: z.literal(1),
  extends: about('The preset that gives each built-in rule its decision. The default is balanced.', z.enum(PRESETS)),
  mode: about('In report mode every decision is recorded and nothing is stopped.', z.enum(['enforce', 'report'])),
  workspace: z.optional(
    z.strictObject({ roots: about('The folders that the agent works in. The default is the git root.', someTexts) }),
  ),
  tools: z.optional(nameLists('Tools')),
  programs: z.optional(nameLists('Programs')),
  hosts: z.optional(
    z.strictObject({
      deny: about('Hosts that are never reached.', texts),
      allow: about('Hosts that may be reached, even if private.', texts),
    }),
  ),
  secretFiles: about('Globs for more files whose content must not reach the model or the network.', texts),
  bindings: about("What each tool's arguments are, by a glob for its name.", z.record(z.string(), binding)),
  overrides: about('Decisions for built-in rules, by id.', z.record(z.string(), decision)),
  rules: about('Your own rules.', z.array(rule)),
  audit: z.optional(
    z.strictObject({
      retentionDays: about('The default is 90.', count),
      maxRows: about('The default is 1,000,000.', count),
    }),
  ),
});
