import { posix } from 'node:path';
import type { RunEffect } from '../core/effect.ts';
import { matchesWildcard } from '../inspect/glob.ts';
import { Options } from '../inspect/shell/options.ts';
import { canonicalHost, inAddressRange } from '../inspect/urls.ts';

/** Lists that stop a call match loosely, and lists that let one through match exactly. */
export type Matching = 'loose' | 'exact';

export function matchesTool(globs: string[], tool: string, matching: Matching): boolean {
  if (globs.length === 0) return false;
  if (matching === 'exact') return globs.some((glob) => matchesWildcard(glob, tool));
  return globs.some((glob) => matchesWildcard(glob.toLowerCase(), tool.trim().toLowerCase()));
}

/** Patterns are a program and some of its arguments, such as `git push`. */
export function matchesProgram(patterns: string[], run: RunEffect, matching: Matching): boolean {
  return patterns.some((pattern) => {
    const words = pattern.trim().split(/\s+/);
    const lines = [[run.program, ...run.args]];
    // `npx vitest` names vitest as npx starts it.
    if (run.via) lines.push([...run.via, run.program, ...run.args]);
    return lines.some((line) => (matching === 'exact' ? startsWith(line, words) : mentions(line, words)));
  });
}

function startsWith(line: string[], words: string[]): boolean {
  return words.every((word, index) => (index < line.length ? matchesWildcard(word, line[index] ?? '') : word === '*'));
}

/** Options may come anywhere, and the program may be named by its path or in another case. */
function mentions([program = '', ...args]: string[], [name = '', ...words]: string[]): boolean {
  if (!matchesWildcard(posix.basename(name).toLowerCase(), posix.basename(program).toLowerCase())) return false;
  const options = new Options(args);
  let at = 0;
  return words.every((word) => {
    if (word.startsWith('-'))
      return (
        options.flagNames.includes(word) || args.some((arg) => matchesWildcard(word, arg)) || hasBundle(word, options)
      );
    while (
      at < options.operands.length &&
      !matchesWildcard(word, options.operands[at] ?? '') &&
      options.doubtful.has(at)
    )
      at++;
    return word === '*' || (at < options.operands.length && matchesWildcard(word, options.operands[at++] ?? ''));
  });
}

function hasBundle(word: string, options: Options): boolean {
  return /^-[a-zA-Z]+$/.test(word) && [...word.slice(1)].every((letter) => options.flagNames.includes(`-${letter}`));
}

/** Patterns are a host, a glob such as `*.example.org`, or an address range. */
export function matchesHost(patterns: string[], hostname: string): boolean {
  if (patterns.length === 0) return false;
  const host = canonicalHost(hostname);
  return patterns.some((pattern) =>
    pattern.includes('/') ? inAddressRange(hostname, pattern) : matchesWildcard(pattern, host),
  );
}
