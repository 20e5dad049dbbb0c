import { expect, test } from 'vitest';
import { compilePolicy } from '../../policy/compile.ts';
import { DEFAULT_POLICY } from '../../policy/layers.ts';
import { Regexes } from '../../policy/regexes.ts';
import { draftFor } from './draft.ts';

const layout = { workspace: ['/w'], home: '/h', temp: ['/tmp'], state: '/s', guardFiles: [], ignoresCase: false };
const policy = compilePolicy(DEFAULT_POLICY, layout, new Regexes());

function draft(name, args = [], more = {}) {
  const properties = Object.fromEntries(args.map((arg) => [arg, { type: 'string' }]));
  const tool = { name, inputSchema: { properties, required: args }, ...more };
  const { tools, bindings } = draftFor(new Map([['s', [tool]]]), policy);
  return [Object.keys(tools).find((list) => tools[list].length > 0), bindings[`s__${name}`]?.args];
}

test.for([
  ['listIssues', [], {}, 'allow', undefined],
  ['slack_get_history', ['channel'], {}, 'allow', undefined],
  ['get_or_create_user', [], {}, 'review', undefined],
  ['search_and_replace', ['filePath'], {}, 'review', { filePath: 'write' }],
  ['remove_doc', ['path'], { annotations: { readOnlyHint: true } }, 'review', { path: 'delete' }],
  ['frobnicate', [], { annotations: { readOnlyHint: true } }, 'review', undefined],
  ['get_ticket', [], { annotations: { readOnlyHint: false } }, 'review', undefined],
  ['run_query', ['query'], { description: 'Runs SQL.' }, 'allow', { query: 'sql' }],
  ['search_docs', ['query'], {}, 'allow', undefined],
  ['start', ['command', 'cwd'], { description: 'Runs a shell command.' }, 'allow', { command: 'shell', cwd: 'cwd' }],
  ['run_redis', ['command'], {}, 'review', undefined],
  ['get_*', [], {}, undefined, undefined],
  ['read_file', ['path'], {}, undefined, undefined],
])('%s is drafted by its name and schema', ([name, args, more, list, roles]) => {
  expect(draft(name, args, more)).toEqual([list, roles]);
});
