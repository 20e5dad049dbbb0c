/** Languages that have no reader. Only a command or a deletion whose text is written out is seen. */
import type { Effect } from '../../../core/effect.ts';
import { LIMITS } from '../../../core/limits.ts';

interface Dialect {
  /** What is not code: a comment, or a pattern. */
  skips: string;
  /** Calls whose first argument is a shell command, and those whose first is a path to delete. */
  runs: string;
  deletes: string;
  runsBackticks?: boolean;
}

const DIALECTS: Record<string, Dialect> = {
  perl: {
    skips: '(?<!\\$)#.*|\\b(?:s|m|tr|qr)\\W.*|(?<![\\w)])/.*',
    // `system` is read as Ruby's is.
    runs: 'exec',
    deletes: 'unlink|rmtree|remove_tree',
    runsBackticks: true,
  },
  lua: { skips: '--.*', runs: 'os\\.execute|io\\.popen', deletes: 'os\\.remove' },
  r: { skips: '#.*', runs: 'system|shell', deletes: 'unlink|file\\.remove|dir_delete' },
  julia: { skips: '#.*', runs: 'run', deletes: 'rm' },
  elixir: { skips: '#.*', runs: 'System\\.shell', deletes: 'File\\.rm(?:_rf)?!?' },
  applescript: { skips: '--.*', runs: 'do shell script', deletes: 'delete POSIX file' },
};
/** One that is never closed runs to the end, so nothing is searched twice. */
const STRING = ['"', "'", '`'].map((quote) => `${quote}(?:[^${quote}\\\\]|\\\\[^])*${quote}?`).join('|');
const HOME =
  /\$ENV\{['"]?HOME['"]?\}|\$\(homedir\(\)\)|homedir\(\)|System\.user_home!?\(\)|(?:os|Sys)\.getenv\(['"]HOME['"]\)/;
/** What joins two strings, which makes the first only a part. */
const GOES_ON = /^\s{0,9}(?:\.|<>|\*|&)/;

export function effectsOfOtherCode(code: string, language: string, cwd: string): Effect[] {
  const dialect = Object.hasOwn(DIALECTS, language) ? DIALECTS[language] : undefined;
  if (!dialect) return [];
  const call = `\\b(?:(${dialect.runs})|${dialect.deletes})[\\s(]{0,9}(${STRING}|${HOME.source})`;
  const commands: string[] = [];
  for (const match of code.matchAll(new RegExp(`${call}|(${STRING})|${dialect.skips}`, 'g'))) {
    const [found, runs, argument, string] = match;
    const end = match.index + found.length;
    if (dialect.runsBackticks && string?.startsWith('`')) commands.push(spelled(string));
    if (argument === undefined) continue;
    const text = spelled(argument) + (GOES_ON.test(code.slice(end, end + 12)) ? '/…' : '');
    commands.push(runs ? text : `rm -r -- ${asShellWord(text)}`);
  }
  return commands
    .slice(0, LIMITS.effects + 1)
    .map((text) => ({ kind: 'shell', text, cwd, tentative: true, inspected: false }));
}

/** A variable's value is not known, so it reads as one name. */
function spelled(argument: string): string {
  if (!/^["'`]/.test(argument)) return '$HOME';
  const text = argument.slice(1, -1).replace(new RegExp(HOME, 'g'), () => '$HOME');
  return text.replace(/(?<!\\)\$(?!HOME\b)\{?\w+\}?/g, '…').replace(/\\(["'`$\\])/g, '$1');
}

function asShellWord(path: string): string {
  return `"${path.replace(/^~(?=\/|$)/, () => '$HOME').replace(/["`\\]|\$(?!HOME\b)/g, '\\$&')}"`;
}
