import { ARGUMENT_ROLES, PRESETS } from './document.ts';

export type JsonType = 'object' | 'array' | 'string' | 'number' | 'integer' | 'boolean' | 'null';

/** The part of JSON Schema that policies need. Editors and the loader read the same schema. */
export interface Schema {
  description?: string;
  type?: JsonType | JsonType[];
  enum?: readonly (string | number)[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | false;
  items?: Schema;
  minItems?: number;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
}

const about = (description: string, schema: Schema): Schema => ({ description, ...schema });
const object = (properties: Record<string, Schema>, ...required: string[]): Schema => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});
const mapOf = (values: Schema): Schema => ({ type: 'object', additionalProperties: values });
const listOf = (items: Schema): Schema => ({ type: 'array', items });
const someOf = (items: Schema): Schema => ({ ...listOf(items), minItems: 1 });

const text: Schema = { type: 'string', minLength: 1, maxLength: 1000 };
const scalar: Schema = { type: ['string', 'number', 'boolean', 'null'] };
const count: Schema = { type: 'integer', minimum: 1 };
const decision: Schema = { enum: ['allow', 'review', 'deny'] };
const role: Schema = { enum: ARGUMENT_ROLES };

const nameLists = (what: string): Schema =>
  object({
    deny: about(`${what} that are always refused.`, listOf(text)),
    review: about(`${what} that wait for a person.`, listOf(text)),
    allow: about(`${what} that need no review for their name. Their effects are still judged.`, listOf(text)),
  });

const valueTests: Record<string, Schema> = {
  equals: scalar,
  oneOf: someOf(scalar),
  glob: text,
  matches: about('A regular expression in RE2 syntax: no lookahead or backreferences.', text),
  above: { type: 'number' },
  below: { type: 'number' },
};

const conditions = object({
  tool: about('Globs for the name of the tool.', someOf(text)),
  args: about(
    'Conditions on arguments, by name.',
    mapOf(object({ ...valueTests, exists: { type: 'boolean' }, not: object(valueTests) })),
  ),
  program: about('A program with some of its arguments, such as "git push".', someOf(text)),
  path: about('Globs: absolute, from ~, or relative to the workspace.', someOf(text)),
  access: about('Which uses of the path count. The default is all.', someOf({ enum: ['read', 'write', 'delete'] })),
  host: about('Host names, globs or address ranges.', someOf(text)),
});

const examples = listOf({ anyOf: [{ type: 'string' }, object({ tool: text, args: mapOf({}) }, 'tool')] });

const rule = object(
  {
    id: text,
    decision,
    message: about('What the agent and the reviewer are told.', text),
    hint: about('A safe way on.', text),
    when: about('Every part that is given must hold.', conditions),
    examples: about(
      'Commands or calls, checked when the policy loads.',
      object({ match: examples, noMatch: examples }),
    ),
  },
  'id',
  'decision',
  'when',
);

const binding = object({ args: mapOf({ anyOf: [role, object({ role, language: text }, 'role')] }) }, 'args');

export const POLICY_SCHEMA = object(
  {
    $schema: { type: 'string' },
    version: { enum: [1] },
    extends: about('The preset that gives each built-in rule its decision. The default is balanced.', {
      enum: PRESETS,
    }),
    mode: about('In report mode every decision is recorded and nothing is stopped.', { enum: ['enforce', 'report'] }),
    workspace: object({
      roots: about('The folders that the agent works in. The default is the git root.', someOf(text)),
    }),
    tools: nameLists('Tools'),
    programs: nameLists('Programs'),
    hosts: object({
      deny: about('Hosts that are never reached.', listOf(text)),
      allow: about('Hosts that may be reached, even if private.', listOf(text)),
    }),
    secretFiles: about('Globs for more files whose content must not reach the model or the network.', listOf(text)),
    bindings: about("What each tool's arguments are, by a glob for its name.", mapOf(binding)),
    overrides: about('Decisions for built-in rules, by id.', mapOf(decision)),
    rules: about('Your own rules.', listOf(rule)),
    audit: object({
      retentionDays: about('The default is 90.', count),
      maxRows: about('The default is 1,000,000.', count),
    }),
  },
  'version',
);
