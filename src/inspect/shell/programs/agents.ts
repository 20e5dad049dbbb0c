import type { Family, Program } from '../invocation.ts';
import { isKnown } from '../symbolic.ts';
import { applies, type Handler, harmless, reads, table } from '../table.ts';

const changeSettings = applies('guard', "change a coding agent's hooks, servers or settings");

/** Unlike other changes, these have no dry run. */
const onlyForPeople =
  (summary: string): Handler =>
  (call) => {
    // After another option, `--help` may be that option's value.
    const help = call.args.findIndex((arg) => arg === '-h' || arg === '--help');
    if (help < 0 || call.args.slice(0, help).some((arg) => arg.startsWith('-')))
      call.change('guard', 'destroy', summary);
  };
const answers = onlyForPeople('answer a request that waits for a person');
const changesAccess = onlyForPeople("change Sallyport's grants, keys, sessions or pinned tools");

const VALUED = '--policy --tool --args --port --session --user --store --forget --since --until --limit --decision';

const commands = table(
  { valued: VALUED },
  {
    'approve|reject': answers,
    'approvals -w|--watch': answers,
    'trust|uninstall|init|hook': onlyForPeople('change what Sallyport enforces or records'),
    'audit erase|prune': onlyForPeople('erase from the audit record'),
    'approvals|grants|keys|sessions list|ls|show': reads,
    'approvals|grants|keys|sessions *': changesAccess,
    'mcp pins list|ls|show': reads,
    'mcp pins *': changesAccess,
    'mcp pins --forget': changesAccess,
    'mcp proxy': (call, options) => call.exec(options.operands.slice(options.separator ?? options.operands.length)),
    'mcp serve': harmless,
    serve: applies('guard', 'start a server from which requests can be approved'),
    'check|help|approvals|grants|keys|sessions': reads,
  },
);

const sallyport: Program = (call) => {
  commands(call);
  const { operands } = call.options({ valued: VALUED });
  const depth = operands[1] === 'pins' ? 3 : /^(approvals|audit|mcp)$/.test(operands[0] ?? '') ? 2 : 1;
  if (!operands.slice(0, depth).every(isKnown)) call.opaque('computed', 'the command of sallyport is computed');
};

export const agents: Family = {
  programs: {
    'sallyport sallyport.cjs': sallyport,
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
    passes: ['sallyport check "rm -rf /"', 'sallyport trust --help', 'sallyport approvals --json', 'claude mcp list'],
  },
};
