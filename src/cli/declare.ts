import { type Command, Option } from 'commander';

/** Adds a command, with what every command has. */
export function define(parent: Command, usage: string, summary: string, examples: string[]): Command {
  return parent
    .command(usage)
    .description(summary)
    .option('--policy <file>', 'use this policy in full, instead of the one in the workspace')
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  sallyport ${example}`).join('\n')}`);
}

export const json = (): Option => new Option('--json', 'print JSON');

export const otherStore = (): Option =>
  new Option(
    '--store <file or URL>',
    'a SQLite file or a postgres:// URL (default: SALLYPORT_STORE, or the store in SALLYPORT_HOME)',
  );

const takesStore = (command: Command | null): boolean =>
  command !== null && (command.options.some(({ long }) => long === '--store') || takesStore(command.parent));

/** Commander's own `env` would let the variable, read by a parent command, outrank a subcommand's flag. */
export function applyStoreVariable(command: Command): void {
  const { SALLYPORT_STORE } = process.env;
  if (SALLYPORT_STORE && takesStore(command) && command.optsWithGlobals().store === undefined)
    command.setOptionValue('store', SALLYPORT_STORE);
}

export function exit(code: number): void {
  process.exitCode = code;
}
