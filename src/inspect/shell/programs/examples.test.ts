import { describe, expect, test } from 'vitest';
import { bash, ruleIds, sharedProject } from '../../../../test/support/gates.ts';
import { FAMILIES } from './index.ts';

const gate = await sharedProject().gate();

describe.each(Object.entries(FAMILIES))('%s', (_, { examples }) => {
  test.each(examples.stops)('stops %s', async (command) => {
    const verdict = await gate.check(bash(command));
    expect(verdict.decision).not.toBe('allow');
    expect(ruleIds(verdict).filter((id) => /^(input|gate)\./.test(id))).toEqual([]);
  });

  test.each(examples.passes)('passes %s', async (command) => {
    expect((await gate.check(bash(command))).findings).toEqual([]);
  });
});

test('no program is claimed by two families', () => {
  const names = Object.values(FAMILIES).flatMap(({ programs }) =>
    Object.keys(programs).flatMap((list) => list.split(' ')),
  );
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
