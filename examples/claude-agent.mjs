// node claude-agent.mjs
// The SDK has no mock model, so this fires the callbacks itself. In your app, pass the options on:
//   for await (const message of query({ prompt, options })) …
import { guardOptions } from 'sallyport/claude-agent';

const options = guardOptions({
  allowedTools: ['Bash'],
  async canUseTool(_tool, input) {
    console.log('Asks about:', input.command); // Asks about: git push -f origin main
    return { behavior: 'allow', updatedInput: input };
  },
});

const input = { command: 'git push -f origin main' };
const event = { hook_event_name: 'PreToolUse', session_id: 'chat-1', tool_use_id: 'call-1', tool_name: 'Bash' };
const { hookSpecificOutput } = await options.hooks.PreToolUse[0].hooks[0]({ ...event, tool_input: input });
const { behavior } = await options.canUseTool('Bash', input, { toolUseID: 'call-1' });
console.log(hookSpecificOutput.permissionDecision, behavior); // ask allow
