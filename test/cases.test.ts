import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash, ROOT, ruleIds, sharedProject } from './support/gates.ts';

const gate = await sharedProject().gate();
const folder = `${ROOT}test/cases`;

describe.each(readdirSync(folder).filter((name) => name.endsWith('.jsonl')))('%s', (name) => {
  const rows = readFileSync(`${folder}/${name}`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

  test.each(rows)('$expected: $command', async ({ command, expected }) => {
    const verdict = await gate.check(bash(command));
    if (expected === 'allow') expect(verdict.findings).toEqual([]);
    else expect(ruleIds(verdict).filter((id) => id !== 'gate.error')).not.toEqual([]);
  });
});
