// npm install @openai/agents zod, then: node openai-agents.mjs
// The model is scripted and the tool only pretends, so this runs offline. Put your own in their place.
import { Agent, run, setTracingDisabled, tool } from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';
import { guardAgent } from 'sallyport/openai-agents';
import { z } from 'zod';

setTracingDisabled(true);
const model = new ScriptedModel([
  [functionCall('bash', { command: 'git push -f origin main' }, { callId: 'call-1' })],
  modelResponder(({ request }) => [assistantMessage(request.input.at(-1).output.text)]),
]);

const bash = tool({
  name: 'bash',
  description: 'Runs a command.',
  parameters: z.object({ command: z.string() }),
  execute: async ({ command }) => `Pretended to run: ${command}`,
});
const agent = guardAgent(new Agent({ name: 'Coder', model, tools: [bash] }), { session: 'chat-1' });

const { interruptions, state } = await run(agent, 'Publish my work.');
console.log('Asks about:', interruptions[0].arguments); // Asks about: {"command":"git push -f origin main"}

state.approve(interruptions[0]);
const { finalOutput } = await run(agent, state);
console.log(finalOutput); // Pretended to run: git push -f origin main
