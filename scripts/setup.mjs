// Installs and builds if need be, so that `npm start` and `npm test` work straight after a clone.
import { spawnSync } from 'node:child_process';
import { isBuilt, isInstalled } from './freshness.mjs';

function run(program, args) {
  // Standard output belongs to the command that follows.
  const { status } = spawnSync(program, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (!isInstalled())
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
if (!isBuilt()) run(process.execPath, ['scripts/build.mjs']);
