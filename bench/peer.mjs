import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const PEER = 'cc-safety-net@2.4.5';

/** Installs the peer in a temp folder, so that it is never a dependency. */
export async function installPeer() {
  const folder = mkdtempSync(join(tmpdir(), 'sallyport-peer-'));
  writeFileSync(join(folder, 'package.json'), '{}');
  writeFileSync(join(folder, 'api.mjs'), "export * from 'cc-safety-net/api';");
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', PEER], {
    cwd: folder,
    stdio: 'ignore',
  });
  const { checkCommand } = await import(pathToFileURL(join(folder, 'api.mjs')));
  const root = join(folder, 'node_modules', 'cc-safety-net');
  const { bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  return {
    name: PEER,
    hookArgs: [join(root, bin['cc-safety-net']), 'hook', '--claude-code'],
    stops: (command, cwd) => checkCommand({ command, cwd }).kind !== 'allow',
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
