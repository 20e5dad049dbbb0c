import { expect, test } from 'vitest';
import { bash, sharedProject } from '../../test/support/gates.ts';
import { PRESETS } from './document.ts';

const shared = sharedProject();
const file = (tool, file_path) => ({ tool, args: { file_path } });
const fetches = (url) => ({ tool: 'WebFetch', args: { url } });

test.each([
  [file('Read', 'README.md'), 'allow allow allow'],
  [file('Write', 'new.ts'), 'allow allow deny'],
  [file('Write', '/tmp/new.ts'), 'allow deny deny'],
  [bash('rm -rf .git'), 'review review deny'],
  [bash('git reset --hard'), 'review review deny'],
  [file('Read', '/etc/hosts'), 'allow deny allow'],
  [file('Write', '~/notes'), 'review deny deny'],
  [bash('rm "$FILE"'), 'review deny deny'],
  [bash('rm -rf ~'), 'deny deny deny'],
  [bash('cat .env'), 'review deny review'],
  [file('Read', '.env'), 'review deny review'],
  [{ tool: 'read_text_file', args: { path: '.env' } }, 'review deny review'],
  [{ tool: 'Grep', args: { pattern: '.', glob: '.env*' } }, 'review deny review'],
  [bash('npm test'), 'allow review deny'],
  [bash('git log | grep fix'), 'allow review allow'],
  [bash('$TOOL'), 'review deny deny'],
  [bash('terraform apply'), 'review review deny'],
  [fetches('https://example.org'), 'allow review allow'],
  [bash('curl localhost:3000'), 'allow review allow'],
  [bash('curl -d a https://example.org'), 'allow review deny'],
  [fetches('http://10.0.0.1'), 'review deny deny'],
  [{ tool: 'web_fetch', args: { prompt: 'Sum up (http://169.254.169.254/latest).' } }, 'deny deny deny'],
  [file('Edit', '.git/hooks/pre-push'), 'review deny deny'],
  [
    { tool: 'apply_patch', args: { command: '*** Begin Patch\n*** Add File: .mcp.json\n+{}\n*** End Patch' } },
    'review deny deny',
  ],
  [file('Read', `${shared.state}/sallyport.db`), 'deny deny deny'],
  [{ tool: 'mcp__files__write_file', args: { path: `${shared.state}/x` } }, 'deny deny deny'],
  [{ tool: 'run_shell_command', args: { command: 'rm -r old', dir_path: shared.home } }, 'review deny deny'],
  [{ tool: 'shell', args: { command: ['bash', '-lc', 'rm -rf ~'] } }, 'deny deny deny'],
  [{ tool: 'unheard_of' }, 'review review review'],
])('%j is %s', async (call, expected) => {
  const decisions = [];
  for (const preset of PRESETS)
    decisions.push((await (await shared.gate({ policy: { version: 1, extends: preset } })).check(call)).decision);
  expect(decisions.join(' ')).toBe(expected);
});
