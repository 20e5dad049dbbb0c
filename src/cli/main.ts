#!/usr/bin/env node
/** The hook fires on every tool call, so it is reached without loading the rest of the command line. */
const [command, host, ...rest] = process.argv.slice(2);
const isPlainHook =
  command === 'hook' && host?.[0] !== '-' && (rest.length === 0 || (rest.length === 2 && rest[0] === '--policy'));

const started =
  isPlainHook && host
    ? import('./hook.ts').then(({ hook }) => hook(host, { policy: rest[1] }))
    : import('./program.ts').then(({ runCli }) => runCli());

started.catch((error: unknown) => {
  process.stderr.write(`sallyport: ${error instanceof Error ? error.message : error}\n`);
  process.exit(2);
});
