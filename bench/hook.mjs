import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { heading, ms, quantile, row } from './report.mjs';

const ROUNDS = 60;
const COMMANDS = [
  'git status',
  'npm test 2>&1 | tail -20',
  'grep -rn "rm -rf" src',
  'rm -rf node_modules dist',
  'git push -f origin main',
];
const POLICY = 'version: 1\nextends: balanced\ntools:\n  deny: ["drop_*"]\n';

export async function hook({ clean, peer }) {
  heading('Hook call, from start to exit (taking turns)');
  const ours = [resolve('dist/sallyport.cjs'), 'hook', 'claude-code'];
  const contenders = {
    ours,
    withPolicy: [...ours, '--policy', clean.write(join(clean.base, 'policy.yaml'), POLICY)],
    theirs: peer.hookArgs,
    bare: ['-e', '0'],
  };
  let calls = 0;
  const fire = (args, command) => {
    const event = {
      hook_event_name: 'PreToolUse',
      session_id: 's',
      tool_use_id: `t${calls++}`,
      cwd: clean.cwd,
      tool_name: 'Bash',
      tool_input: { command },
    };
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, {
      input: JSON.stringify(event),
      cwd: clean.cwd,
      env: { ...clean.env, SALLYPORT_HOME: `${clean.state}-${args.includes('--policy')}` },
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(`The hook failed: ${stderr}`);
    return { elapsed: performance.now() - start, stderr };
  };

  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, args] of Object.entries(contenders))
      times[name].push(fire(args, COMMANDS[round % COMMANDS.length]).elapsed);
  }
  const median = (name) => ms(quantile(times[name], 0.5));
  const meter = clean.write(
    join(clean.base, 'meter.cjs'),
    "process.on('exit', () => fs.writeSync(2, ` ${process.resourceUsage().maxRSS}`)); const fs = require('fs');",
  );
  const peak = (name) =>
    `${Math.round(
      Math.max(
        ...COMMANDS.map((command) =>
          Number(
            fire(['-r', meter, ...contenders[name]], command)
              .stderr.split(' ')
              .at(-1),
          ),
        ),
      ) / 1024,
    )} MB`;
  row('median, with the audit write', median('ours'), median('theirs'));
  row('median, with a policy file too', median('withPolicy'));
  row('bare Node', median('bare'));
  row('peak memory', peak('withPolicy'), peak('theirs'));
}
