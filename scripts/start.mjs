import './setup.mjs';
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

const args = process.argv.length > 2 ? process.argv.slice(2) : ['demo'];
// npm moves to the package's folder, but paths and the workspace are meant from where the user is.
const { status } = spawnSync(process.execPath, [resolve('dist/sallyport.cjs'), ...args], {
  cwd: process.env.INIT_CWD,
  stdio: 'inherit',
});
process.exit(status ?? 2);
