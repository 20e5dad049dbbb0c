import type { Call } from './read/events.ts';

/** Looks calls up by patterns such as `eval`, `os.system` and `*.execSync`, which `Sink` describes. */
export class CallTable<Entry> {
  readonly #byName = new Map<string, { pattern: string; entry: Entry }[]>();

  add(patterns: string, entry: Entry): void {
    for (const pattern of patterns.split(' ')) {
      const name = pattern.slice(pattern.lastIndexOf('.') + 1) || pattern;
      this.#byName.set(name, [...(this.#byName.get(name) ?? []), { pattern, entry }]);
    }
  }

  find({ name, path }: Call): Entry[] | undefined {
    const found = this.#byName.get(name)?.filter(({ pattern }) => matches(pattern, path));
    return found && [...new Set(found.map(({ entry }) => entry))];
  }
}

function matches(pattern: string, path: string): boolean {
  if (pattern.startsWith('*.')) return path.includes('.');
  return path === pattern || (pattern.includes('.') && path.endsWith(`.${pattern}`));
}
