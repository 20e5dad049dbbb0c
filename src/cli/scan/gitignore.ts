/** Reads `.gitignore` files where git cannot be asked: outside a repository, or where it is not installed. */
import { relative } from 'node:path';
import { matchesPath } from '../../inspect/glob.ts';

export interface IgnoreRule {
  folder: string;
  glob: string;
  onlyFolders: boolean;
  negated: boolean;
}

export function ignoreRules(text: string, folder: string): IgnoreRule[] {
  return text.split(/\r?\n/).flatMap((written) => {
    const line = written.endsWith('\\ ') ? written : written.trimEnd();
    if (line === '' || line.startsWith('#')) return [];
    const pattern = line.replace(/^!|\/$/g, '');
    const glob = pattern.includes('/') ? pattern.replace(/^\//, '').replace(/\/\*\*$/, '/*/**') : `**/${pattern}`;
    return { folder, glob, onlyFolders: line.endsWith('/'), negated: line.startsWith('!') };
  });
}

export function isIgnored(rules: IgnoreRule[], path: string, isFolder: boolean): boolean {
  const decides = ({ folder, glob, onlyFolders }: IgnoreRule): boolean =>
    (isFolder || !onlyFolders) && matchesPath(glob, relative(folder, path));
  return rules.findLast(decides)?.negated === false;
}
