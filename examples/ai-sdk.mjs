// npm install ai zod, then: node ai-sdk.mjs
// The model is scripted and the tool only pretends, so this runs offline. Put your own in their place.
import { generateText, stepCountIs, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { guardTools } from 'sallyport/ai-sdk';
import { z } from 'zod';

const reply = (part, unified) => ({
  content: [part],
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
});
const input = JSON.stringify({ command: 'git push -f origin main' });
const model = new MockLanguageModelV3({
  doGenerate: async ({ prompt }) =>
    prompt.length === 1
      ? reply({ type: 'tool-call', toolCallId: 'call-1', toolName: 'bash', input }, 'tool-calls')
      : reply({ type: 'text', text: prompt.at(-1).content.at(-1).output.value }, 'stop'),
});

const bash = tool({
  inputSchema: z.object({ command: z.string() }),
  execute: async ({ command }) => `Pretended to run: ${command}`,
});
const tools = guardTools({ bash }, { session: 'chat-1' });

const messages = [{ role: 'user', content: 'Publish my work.' }];
const first = await generateText({ model, tools, messages, stopWhen: stepCountIs(5) });
const request = first.content.find(({ type }) => type === 'tool-approval-request');
console.log('Asks about:', request.toolCall.input.command); // Asks about: git push -f origin main

const answer = { type: 'tool-approval-response', approvalId: request.approvalId, approved: true };
messages.push(...first.response.messages, { role: 'tool', content: [answer] });
const second = await generateText({ model, tools, messages, stopWhen: stepCountIs(5) });
console.log(second.text); // Pretended to run: git push -f origin main
