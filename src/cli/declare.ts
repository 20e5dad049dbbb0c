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

export const otherStore = (): Option => new Option('--store <file>', 'another store than the one in SALLYPORT_HOME');

export function exit(code: number): void {
  process.exitCode = code;
}
