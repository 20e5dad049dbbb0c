import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash, ruleIds, sharedProject } from '../../../../test/support/gates.ts';

const shared = sharedProject();
shared.write('package.json', JSON.stringify({ scripts: { gate: 'sallyport', start: 'node server.js' } }));
shared.write('clone/package.json', JSON.stringify({ name: 'sallyport', scripts: { start: 'node scripts/start.mjs' } }));
symlinkSync(shared.write('clone/dist/sallyport.cjs', '#!/usr/bin/env node\n'), `${shared.cwd}/linked`);
const gate = await shared.gate();

const LAUNCHERS = [
  'sallyport',
  'npx -y sallyport@latest',
  'pnpm exec sallyport',
  'yarn sallyport',
  'npm run gate --',
  'npx ./clone',
  'cd clone && npx .',
  'cd clone && npm start --',
  'npm --prefix clone start --',
  'cd "$CLONE" && npm start --',
  'node clone/dist/sallyport.cjs',
  'node --max-old-space-size 900 clone/dist/sallyport.cjs',
  'node clone/scripts/start.mjs',
  'npx tsx clone/src/cli/main.ts',
  'bun clone/dist/sallyport.cjs',
  'deno run -A npm:sallyport',
  './linked',
  'node linked',
  'cp clone/dist/sallyport.cjs clone/dist/x.cjs && node clone/dist/x.cjs',
  'ln -s clone/dist/sallyport.cjs x && ./x',
  'some-launcher --quiet sallyport',
  'pm2 start clone/dist/sallyport.cjs --',
];
const FOR_PEOPLE = [
  'approve 1',
  'approve 1 --as --help',
  'reject 1 no',
  'trust',
  'uninstall',
  'grants revoke 1',
  'approvals --watch',
  'mcp pins --forget github',
  'audit erase 1',
  'sessions clear',
];
const READING = ['approvals --json', 'grants', 'audit verify', 'mcp pins', 'sessions', 'check trust', 'trust --help'];

describe.each(LAUNCHERS)('%s', (launcher) => {
  test('cannot run a command that is for people', async () => {
    for (const command of FOR_PEOPLE)
      expect(ruleIds(await gate.check(bash(`${launcher} ${command}`))), command).toContain('guard.state');
  });

  test('can run a command that only reads', async () => {
    for (const command of READING)
      expect(ruleIds(await gate.check(bash(`${launcher} ${command}`))), command).toEqual([]);
  });
});

test.each([
  'sallyport "$(basename "$V")" 1',
  'sallyport audit $V 1',
  'sallyport mcp pins $V',
  'sallyport approvals $V',
])('a computed command is stopped: %s', async (command) =>
  expect((await gate.check(bash(command))).decision).not.toBe('allow'),
);

test.each([
  'npm start -- approve 1',
  'node scripts/start.mjs approve 1',
  'node src/a.ts trust',
  'grep -r sallyport trust',
])('the same words are fine for another program: %s', async (command) =>
  expect((await gate.check(bash(command))).findings).toEqual([]),
);
