import { randomBytes } from 'node:crypto';
import { chmod, lstat, readdir, readlink, rename } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import type { Places } from '../../policy/places.ts';

const OWNER_ALL = 0o700;
/** Besides the agents' own folders, these hold settings. */
const SHARED_FOLDER = /\/\.(git|github|vscode)$/i;

interface Survey {
  /** Each with its target if it is a link, since only a link cannot be mounted read-only. */
  settings: Map<string, string>;
  /** Of the folders that were searched. */
  modes: Map<string, number>;
}

/**
 * A mount can protect only what exists. So this notes the policies, agents' settings and hooks at the top of each root,
 * and returns a function that renames those that have appeared since, and gives their new names.
 */
export async function watchSettings(places: Places): Promise<() => Promise<string[]>> {
  const before = await survey(places);
  // `git init` must be able to write its own.
  const isInNewRepository = (path: string): boolean =>
    dirname(path).endsWith('/.git') && !before.modes.has(dirname(path));
  return async () => {
    const held: string[] = [];
    for (const [path, target] of (await survey(places, before)).settings) {
      if (before.settings.get(path) === target || isInNewRepository(path)) continue;
      const aside = `${path}.${randomBytes(3).toString('hex')}.held`;
      await rename(path, aside);
      held.push(relative(places.layout.workspace[0] ?? '/', aside));
    }
    return held.sort();
  };
}

/** A link counts as the settings that it could lead to, and is never followed. */
async function survey(places: Places, before?: Survey): Promise<Survey> {
  const found: Survey = { settings: new Map(), modes: new Map() };
  async function search(folder: string, isRoot: boolean): Promise<void> {
    const { mode } = await lstat(folder);
    found.modes.set(folder, mode);
    // The command may have taken away the rights that are needed to look into the folder, or to rename in it.
    if (before && before.modes.get(folder) !== mode) await chmod(folder, mode | OWNER_ALL);
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = `${folder}/${entry.name}`;
      const holdsSettings = isRoot && (places.isGuardFolder(path) || SHARED_FOLDER.test(path));
      if (holdsSettings && entry.isDirectory()) await search(path, false);
      else if (holdsSettings || places.isGuardFile(path))
        found.settings.set(path, entry.isSymbolicLink() ? await readlink(path) : '');
    }
  }
  for (const root of places.layout.workspace) await search(root, true);
  return found;
}
