import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const PEER = 'cc-safety-net@2.4.5';

/** Installs a package in a temp folder, so that it is never a dependency. `entry` is a module that can import it. */
export function installPackage(spec, source) {
  const folder = mkdtempSync(join(tmpdir(), 'sallyport-peer-'));
  const entry = join(folder, 'entry.mjs');
  writeFileSync(join(folder, 'package.json'), '{}');
  writeFileSync(entry, source);
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', spec], {
    cwd: folder,
    stdio: 'ignore',
  });
  return {
    folder,
    entry,
    load: () => import(pathToFileURL(entry)),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}

export async function installPeer() {
  const { folder, load, remove } = installPackage(PEER, "export * from 'cc-safety-net/api';");
  const { checkCommand } = await load();
  const root = join(folder, 'node_modules', 'cc-safety-net');
  const { bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  return {
    name: PEER,
    hookArgs: [join(root, bin['cc-safety-net']), 'hook', '--claude-code'],
    stops: (command, cwd) => checkCommand({ command, cwd }).kind !== 'allow',
    remove,
  };
}
