import { MASK } from './masks.ts';
import { escapeRegex } from './span.ts';

/** The folders whose real names a model has no need of. */
export interface HostFolders {
  workspace: string[];
  home: string;
}

const URL_QUERY = /[?#](?<=:\/\/[^\s?#"'<>]{1,2048}.)(?:\[REDACTED\]|[^\s"'<>)\]\\])+/g;
const ABSOLUTE_PATH =
  /(?<![\w/.~:\]>-])(?:file:\/\/)?\/(?:home|Users|root|tmp|var|private|etc|usr|opt|srv|mnt|media|run|proc|nix|app|data|work\w*|Volumes)(?:\/[^\s/"'`:,;()<>\\]+)+|\b[A-Za-z]:(?:\\{1,2}[^\s\\"'`:,;()<>]+){2,}/g;

/** Makes paths in the workspace relative to it, and those in the home folder relative to that. */
export function withoutHostFolders(text: string, { workspace, home }: HostFolders): string {
  let shown = text;
  for (const [folder, name] of [...workspace.map((root) => [root, '.'] as const), [home, '~'] as const]) {
    if (folder.length < 2 || !shown.includes(folder)) continue;
    shown = shown.replace(new RegExp(`(?:file://|(?<![\\w/.~-]))${escapeRegex(folder)}(?![\\w-]|\\.\\w)`, 'g'), name);
  }
  return shown;
}

/** Also hides URLs' queries, and all but the last name of any other path on this machine. */
export function withoutHostDetails(text: string, folders: HostFolders): string {
  return withoutHostFolders(text, folders)
    .replace(URL_QUERY, (query) => query.charAt(0) + MASK)
    .replace(ABSOLUTE_PATH, (path) => `…/${path.split(/[/\\]/).at(-1)}`);
}
