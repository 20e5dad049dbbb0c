import type { Family } from '../invocation.ts';
import { applies, destroys, reads, table } from '../table.ts';

const changeSettings = applies('guard', "change a coding agent's hooks, servers or settings");

export const agents: Family = {
  programs: {
    'sallyport sallyport.cjs': table(
      { valued: '--policy --tool --args' },
      {
        'check|help': reads,
        'approve|reject|trust|uninstall|init|hook': destroys('guard', 'change what Sallyport enforces or records'),
        'audit erase|prune': destroys('guard', 'erase from the audit record'),
      },
    ),
    'claude codex gemini cursor-agent': table(
      {},
      {
        'mcp|hooks|config|plugin|extensions add*|remove|rm|set|disable*|enable|install|uninstall': changeSettings,
      },
    ),
  },
  examples: {
    stops: [
      'sallyport trust',
      'npx sallyport uninstall',
      'node node_modules/sallyport/dist/sallyport.cjs approve 1',
      'claude mcp add x -- server',
    ],
    passes: ['sallyport check "rm -rf /"', 'sallyport trust --help', 'claude mcp list'],
  },
};
