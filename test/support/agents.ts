import { onTestFinished } from 'vitest';
import { createAgent, scriptedModel } from '../../src/agent.ts';
import { insideOf } from '../../src/gate/create-gate.ts';
import { project } from './gates.ts';

export const call = (tool, args = {}) => ({ calls: [{ tool, args }] });

export const tool = (name, execute, more = {}) => ({
  name,
  description: name,
  inputSchema: { type: 'object' },
  execute,
  ...more,
});

/** Tools named `ok_…` are allowed, and the others wait for review. `make` gives more agents on the same gate. */
export async function agentOf(script, { policy = {}, gate: gateOptions = {}, scratch = project(), ...options } = {}) {
  const gate = await scratch.gate({
    store: 'memory',
    policy: { version: 1, tools: { allow: ['ok_*'] }, ...policy },
    ...gateOptions,
  });
  onTestFinished(() => gate.close());
  const logged = [];
  const make = async (turns, more) => {
    const agent = await createAgent({
      gate,
      model: turns && scriptedModel(turns),
      log: (line) => logged.push(line),
      ...more,
    });
    onTestFinished(() => agent.close());
    return agent;
  };
  return { ...scratch, gate, logged, make, agent: await make(script, options) };
}

export const callsOf = (result) => result.steps.flatMap(({ calls }) => calls);

/** Oldest first. */
export async function recordOf(gate) {
  return (await (await insideOf(gate).store()).audit.calls()).calls.reverse();
}

/** A model whose requests can be read afterwards. */
export function watched(script) {
  const model = scriptedModel(script);
  const requests = [];
  return {
    ...model,
    requests,
    doStream(options) {
      requests.push(options);
      return model.doStream(options);
    },
  };
}
