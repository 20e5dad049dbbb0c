import { messageOf } from '../core/errors.ts';
import { HOSTS, hostNamed } from '../doors/hook/hosts.ts';
import { installations, uninstall as removeHook, settingsPath } from '../doors/hook/install.ts';
import { projectRoot, readMachine } from '../gate/machine.ts';
import { print, warn } from './terminal.ts';

export async function uninstall(names: string[], options: { project?: boolean }): Promise<number> {
  const machine = readMachine();
  const root = projectRoot(process.cwd(), machine);
  let removed = 0;
  let failed = false;
  for (const host of names.length > 0 ? names.map(hostNamed) : HOSTS) {
    const recorded = Object.entries(installations(machine)).flatMap(([path, installation]) =>
      installation.host === host.name ? path : [],
    );
    const here = root === undefined ? [] : [settingsPath(host, root, machine)];
    for (const path of new Set(
      options.project ? here : [...here, settingsPath(host, undefined, machine), ...recorded],
    )) {
      try {
        if (!removeHook(path, machine)) continue;
        print(`${host.title}: removed the hook from ${path}`);
        removed++;
      } catch (error) {
        // One unreadable file must not keep the other hooks in place.
        warn(messageOf(error));
        failed = true;
      }
    }
  }
  print(
    removed === 0 ? 'No hook was removed.' : `Your policies stay, and so does the audit record in ${machine.state}`,
  );
  return failed ? 2 : 0;
}
