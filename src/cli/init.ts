import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { SallyportError } from '../core/errors.ts';
import type { Host } from '../doors/hook/host.ts';
import { HOSTS, hostNamed } from '../doors/hook/hosts.ts';
import { hookCommands, install, settingsPath } from '../doors/hook/install.ts';
import { loadPolicy } from '../gate/load-policy.ts';
import { type Machine, projectRoot, readMachine } from '../gate/machine.ts';
import { projectPolicyFile } from '../gate/policy-files.ts';
import { programPath } from './self.ts';
import { paint, print } from './terminal.ts';
import { trustFile } from './trust.ts';

interface InitOptions {
  project?: boolean;
  policy?: string;
  mcp?: string | true;
  yes?: boolean;
}

export async function init(names: string[], options: InitOptions): Promise<number> {
  if (options.mcp === undefined || names.length > 0) await initHooks(names, options);
  if (options.mcp !== undefined) await (await import('./init-mcp.ts')).initMcp(options.mcp, options);
  return 0;
}

async function initHooks(names: string[], options: InitOptions): Promise<void> {
  const machine = readMachine();
  const cwd = process.cwd();
  const root = projectRoot(cwd, machine);
  const policy = options.policy && resolve(options.policy);
  if (options.project && root === undefined)
    throw new SallyportError('usage', `${cwd} is not a project. Run this in one, or leave out --project.`);
  const found = names.length > 0 ? names.map(hostNamed) : HOSTS.filter((host) => isInstalled(host, root, machine));
  // A hook with a broken policy would block every call.
  await loadPolicy({ policy, folders: [cwd] }, machine);

  if (found.length === 0)
    print('No coding agent was found, so this sets up Claude Code. Name a host to set up another.');
  for (const host of found.length > 0 ? found : [hostNamed('claude-code')]) {
    const path = settingsPath(host, options.project ? root : undefined, machine);
    const changed = install(host, path, hookCommands(host, programPath(), policy, machine), machine);
    print(`${paint('ok', host.title)}: ${changed ? 'added the hook to' : 'the hook is already in'} ${path}`);
    for (const caveat of host.caveats) print(paint('dim', `  ${caveat}`));
  }

  const file = policy
    ? undefined
    : (projectPolicyFile(cwd, root) ?? (options.project && root ? await writeStarter(root, machine) : undefined));
  if (file) await trustFile(file, machine);
  else if (!policy) print(`Your own policy, if you want one, goes in ${join(machine.state, 'sallyport.yaml')}`);
  if (options.mcp === undefined && root && existsSync(join(root, '.mcp.json')))
    print("To also put the proxy in front of this project's MCP servers, run: sallyport init --mcp");
  print('Restart the agent. To see the hook block a call, run: sallyport doctor');
}

function isInstalled(host: Host, root: string | undefined, machine: Machine): boolean {
  const onPath = (process.env.PATH ?? '')
    .split(':')
    .flatMap((folder) => host.programs.map((program) => join(folder, program)));
  const inProject =
    root === undefined || host.files.project.startsWith('.github') ? [] : [dirname(join(root, host.files.project))];
  return [host.userFolder(machine.home, process.env), ...inProject, ...onPath].some((path) => existsSync(path));
}

/** A trusted project policy replaces the user's, so none is written over a user's own. */
async function writeStarter(root: string, machine: Machine): Promise<string | undefined> {
  if ((await loadPolicy({ folders: [root] }, machine)).files.length > 0) return undefined;
  const path = join(root, 'sallyport.yaml');
  const schema = relative(root, join(dirname(programPath()), '..', 'policy.schema.json'));
  const editorHint = schema.startsWith('..') ? '' : `# yaml-language-server: $schema=${schema}\n`;
  writeFileSync(path, `${editorHint}version: 1\nextends: balanced\n`, { flag: 'wx' });
  return path;
}
