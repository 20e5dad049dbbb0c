// npm install langchain @langchain/core @langchain/langgraph zod, then: node langchain.mjs
// The model is scripted and the tool only pretends, so this runs offline. Put your own in their place.
import { Command, MemorySaver } from '@langchain/langgraph';
import { createAgent, FakeToolCallingModel, tool } from 'langchain';
import { gateMiddleware } from 'sallyport/langchain';
import { z } from 'zod';

const model = new FakeToolCallingModel({
  toolCalls: [[{ id: 'call-1', name: 'bash', args: { command: 'git push -f origin main' } }], []],
});

const bash = tool(async ({ command }) => `Pretended to run: ${command}`, {
  name: 'bash',
  description: 'Runs a command.',
  schema: z.object({ command: z.string() }),
});
const agent = createAgent({ model, tools: [bash], middleware: [gateMiddleware()], checkpointer: new MemorySaver() });

const config = { configurable: { thread_id: 'chat-1' } };
const { __interrupt__: interrupts } = await agent.invoke({ messages: 'Publish my work.' }, config);
const [request] = interrupts[0].value.actionRequests;
console.log('Asks about:', request.args.command); // Asks about: git push -f origin main

const { messages } = await agent.invoke(new Command({ resume: { decisions: [{ type: 'approve' }] } }), config);
console.log(messages.at(-2).text); // Pretended to run: git push -f origin main
