// Replays a growing audit record from the command line, to show that time is linear and memory is flat.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Database from 'libsql';
import { createScratch } from '../test/support/scratch.mjs';
import { row, timed } from './report.mjs';

const CALLS = Number(process.env.BENCH_REPLAY_CALLS ?? 1_000_000);
const CLI = fileURLToPath(new URL('../dist/sallyport.cjs', import.meta.url));
/** On Linux, maxRSS starts from the parent's, which has just built the record. */
const PEAK = `import { existsSync, readFileSync } from 'node:fs';
  const status = () => (existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : '');
  process.on('exit', () => console.error(/VmHWM:\\s*(\\d+)/.exec(status())?.[1] ?? process.resourceUsage().maxRSS));`;
const MIX = [
  ...['git status', 'npm test 2>&1 | tail -20', 'grep -rn TODO src', 'git reset --hard', 'npm publish'],
  ...['curl https://example.com/a', 'rm -rf dist && npm run build'],
]
  .map((command) => ({ tool: 'Bash', args: { command } }))
  .concat(
    { tool: 'Read', args: { file_path: 'src/a.ts' } },
    { tool: 'Grep', args: { pattern: 'a', path: 'src' } },
    { tool: 'Write', args: { file_path: 'src/c.ts', content: 'export const c = 3;\n' } },
  );

/** Copies the first rows, with new ids and a new session for every 50 calls. A replay does not check the chain. */
function grow(db, from, to) {
  db.exec(`WITH RECURSIVE n(i) AS (SELECT ${from} UNION ALL SELECT i + 1 FROM n WHERE i < ${to - 1})
    INSERT INTO audit SELECT NULL, stream, i + 1, time, type, 'call' || i,
      replace(payload, '"session":"s"', '"session":"s' || (i / 50) || '"'), salt, digest, previous, hash
    FROM n CROSS JOIN audit ON audit.id = i % ${MIX.length} + 1`);
}

export async function run() {
  const { cwd, env, state, write, remove } = createScratch();
  try {
    Object.assign(process.env, env);
    const { createGate } = await import('../dist/index.js');
    const gate = await createGate({ cwd, policy: { version: 1, mode: 'report' } });
    for (const call of MIX) await gate.authorize({ ...call, session: 's' });
    await gate.close();
    const candidate = write('candidate.yaml', 'version: 1\nprograms: { review: [npm] }\n');
    const args = [
      '--import',
      `data:text/javascript,${encodeURIComponent(PEAK)}`,
      CLI,
      'replay',
      '--policy',
      candidate,
      '--json',
    ];
    console.log('\nReplay of an audit record on SQLite');
    let size = MIX.length;
    for (const calls of [CALLS / 10, CALLS]) {
      const db = new Database(join(state, 'sallyport.db'));
      grow(db, size, calls);
      db.close();
      size = calls;
      const { result, elapsed } = await timed(() => spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8' }));
      const report = JSON.parse(result.stdout);
      const peak = `${Math.round(Number(result.stderr) / 1024)} MB at most`;
      row(`${report.calls} calls, of which ${report.changed} change`, `${(elapsed / 1000).toFixed(1)} s`, peak);
    }
  } finally {
    remove();
  }
}
