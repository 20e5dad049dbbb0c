import { messageOf } from '../core/errors.ts';
import type { Host } from '../doors/hook/host.ts';
import { HOSTS, hostNamed } from '../doors/hook/hosts.ts';
import { installations, uninstall as removeHook, settingsPath } from '../doors/hook/install.ts';
import { unwrapFile, wrappedFiles } from '../doors/mcp/wrap.ts';
import { type Machine, projectRoot, readMachine, realPath } from '../gate/machine.ts';
import { isWithin } from '../inspect/paths.ts';
import { print, warn } from './terminal.ts';

interface UninstallOptions {
  project?: boolean;
  mcp?: string | true;
}

interface Removal {
  /** Returns whether there was anything to take out. */
  run(): boolean;
  done: string;
}

export async function uninstall(names: string[], options: UninstallOptions): Promise<number> {
  const machine = readMachine();
  const everything = names.length === 0 && options.mcp === undefined;
  const removals = [
    ...(everything ? HOSTS : names.map(hostNamed)).flatMap((host) => hookRemovals(host, options, machine)),
    ...(everything || options.mcp ? proxyRemovals(options, machine) : []),
  ];
  let removed = 0;
  let failed = false;
  for (const { run, done } of removals) {
    try {
      if (!run()) continue;
      print(done);
      removed++;
    } catch (error) {
      // One unreadable file must not keep the others in place.
      warn(messageOf(error));
      failed = true;
    }
  }
  print(
    removed === 0 ? 'Nothing was removed.' : `Your policies stay, and so does the audit record in ${machine.state}`,
  );
  return failed ? 2 : 0;
}

function hookRemovals(host: Host, { project }: UninstallOptions, machine: Machine): Removal[] {
  const root = projectRoot('.', machine);
  const recorded = Object.entries(installations(machine)).flatMap(([path, installation]) =>
    installation.host === host.name ? path : [],
  );
  const here = root === undefined ? [] : [settingsPath(host, root, machine)];
  const paths = new Set(project ? here : [...here, settingsPath(host, undefined, machine), ...recorded]);
  return [...paths].map((path) => ({
    run: () => removeHook(path, machine),
    done: `${host.title}: removed the hook from ${path}`,
  }));
}

function proxyRemovals({ project, mcp }: UninstallOptions, machine: Machine): Removal[] {
  const root = projectRoot('.', machine);
  const isChosen = (path: string): boolean => !project || (root !== undefined && isWithin(path, root));
  const paths = typeof mcp === 'string' ? [realPath(mcp)] : Object.keys(wrappedFiles(machine)).filter(isChosen);
  return paths.map((path) => ({ run: () => unwrapFile(path, machine), done: `Restored the servers in ${path}` }));
}
