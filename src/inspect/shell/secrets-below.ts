import { matchesWildcard } from '../glob.ts';
import { joinPath } from '../paths.ts';
import type { Options } from './options.ts';
import type { Session } from './session.ts';
import { asWritten } from './symbolic.ts';

/** Deeper down, a key is nearly always a test's or a dependency's. */
const DEPTH = 2;
const NOT_OWN = /^(node_modules|vendor|\.git|\.?venv|tests?|fixtures|testdata)$/;

/** The secret files near the top of a folder, without those that a name in `excluded` matches. */
export function secretsBelow(folder: string, excluded: string[], session: Session, depth = DEPTH): string[] {
  const { files } = session;
  const names = files.list(folder);
  session.spend(names.length >> 4);
  return names.flatMap((name) => {
    if (NOT_OWN.test(name) || excluded.some((glob) => matchesWildcard(lastName(glob), name))) return [];
    const path = joinPath(folder, name);
    if (depth > 1 && files.entry(path)?.type === 'directory') return secretsBelow(path, excluded, session, depth - 1);
    return session.context.isSecretFile(path) ? path : [];
  });
}

/** The globs that a copying program is told to leave out. A list in a file is taken to leave out the secrets. */
export function excludedNames(options: Options): string[] {
  const hasList = options.has('--exclude-from -X --exclude-vcs-ignores --filter --files-from --include');
  return hasList ? ['*'] : options.values('--exclude').map(asWritten);
}

function lastName(glob: string): string {
  return glob.split('/').findLast((name) => /[^*]/.test(name)) ?? '*';
}
