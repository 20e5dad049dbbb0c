/** The git commands that can lose local work. Each asks git whether there is any to lose. */
import type { GitFacts } from '../../facts.ts';
import type { Invocation, Program } from '../invocation.ts';
import { isExact } from '../locate.ts';
import { asWritten, hasUnknown, isKnown } from '../symbolic.ts';

/** Ignored files that a build or an install brings back. */
const REBUILDABLE =
  /(^|\/)(node_modules|dist|build|out|target|coverage|vendor|bin|obj|tmp|__pycache__|\.?venv|\.(next|nuxt|turbo|tox|gradle|\w*_?cache|DS_Store))\/?$|\.(pyc|o|so|class|log|tsbuildinfo|egg-info\/?)$/;

/** Asks git about the folder that the command runs in, if that can be known. */
export function askGit<T>(call: Invocation, question: (git: GitFacts, folder: string) => T | undefined): T | undefined {
  const folder = call.locate('.');
  const redirected = call.env('GIT_DIR') ?? call.env('GIT_WORK_TREE');
  if (!isExact(folder) || redirected !== undefined) return undefined;
  call.session.spend(2000);
  return question(call.session.context.facts.git, folder.path);
}

function report(call: Invocation, what: string, files: string[] | undefined): void {
  if (files?.length === 0) return;
  const more = files && files.length > 3 ? ` and ${files.length - 3} more` : '';
  call.change(
    'git',
    'discard',
    files ? `${what}: ${files.slice(0, 3).join(', ')}${more}` : `${what}, if there are any`,
  );
}

function asPathspecs(paths: string[]): string[] {
  return paths.some(hasUnknown) ? [] : paths.map(asWritten);
}

export function discardEdits(call: Invocation, paths: string[], includeStaged: boolean): void {
  const edited = call.session.restoredEdits
    ? undefined
    : askGit(call, (git, folder) => git.edited(folder, asPathspecs(paths), includeStaged));
  report(call, 'discard uncommitted edits', edited);
}

export const reset: Program = (call) => {
  const options = call.options({ abbreviated: true });
  if (options.has('--hard')) discardEdits(call, [], true);
  else if (options.operands.some((operand) => /[~^]|^[0-9a-f]{7,}$/.test(operand))) call.session.restoredEdits = true;
};

export const checkout: Program = (call) => {
  const options = call.options({ valued: '-b -B --orphan --conflict', abbreviated: true });
  const { operands, separator } = options;
  // These settle a conflict, where the edits in the file are git's own.
  if (options.has('--ours --theirs')) return;
  if (separator !== undefined && separator < operands.length)
    return discardEdits(call, operands.slice(separator), separator > 0);
  if (options.has('--pathspec-from-file')) return discardEdits(call, [], true);
  if (operands.length > 1 && !options.has('-b -B --orphan -t --track'))
    return discardEdits(call, operands, !mayBePath(call, operands[0] ?? ''));
  if (options.has('-f --force'))
    return discardEdits(
      call,
      operands.filter((operand) => mayBePath(call, operand)),
      true,
    );
  if (!options.has('-b -B --orphan') && operands.some((operand) => mayBePath(call, operand)))
    discardEdits(call, operands, false);
};

/** A name that is not on disk is a branch, or a deleted file, and checking that out loses nothing. */
function mayBePath(call: Invocation, operand: string): boolean {
  if (hasUnknown(operand)) return /[\ue002\ue003]/.test(operand);
  if (!isKnown(operand) || /^:|[*?[]/.test(operand)) return true;
  return isExact(call.locate(operand)) ? call.typeOf(operand) !== undefined : /^\.|\.[a-z]+$|\/$/.test(operand);
}

export const restore: Program = (call) => {
  const options = call.options({ valued: '-s --source', abbreviated: true });
  const staged = options.has('-S --staged');
  if ((!staged || options.has('-W --worktree')) && !options.has('--ours --theirs'))
    discardEdits(call, options.operands, staged);
};

export const switchBranch: Program = (call) => {
  if (call.options({ valued: '-c -C' }).has('-f --force --discard-changes')) discardEdits(call, [], true);
};

export const clean: Program = (call) => {
  const options = call.options({ valued: '-e --exclude', abbreviated: true });
  if (options.has('-n --dry-run')) return call.fullyKnown();
  const paths = asPathspecs(options.operands);
  const files = askGit(call, (git, folder) => {
    const untracked = options.has('-X') ? [] : git.untracked(folder, paths, 'not-ignored');
    const ignored = options.has('-x -X') ? git.untracked(folder, paths, 'ignored') : [];
    return untracked && ignored && [...untracked, ...ignored.filter((path) => !REBUILDABLE.test(path))];
  });
  const reachesFolders = options.has('-d') || options.operands.length > 0;
  report(
    call,
    'delete files that git does not track',
    files?.filter((path) => reachesFolders || !path.endsWith('/')),
  );
};

export const remove: Program = (call) => {
  const options = call.options();
  if (options.has('--cached -n --dry-run')) return;
  if (options.has('-f --force')) discardEdits(call, options.operands, true);
  for (const path of options.operands) call.delete(path, { recursive: options.has('-r') });
};

export const worktree: Program = (call) => {
  const options = call.options({ valued: '-b -B --reason' });
  const [action, path] = options.operands;
  if (action !== 'remove' || path === undefined || !options.has('-f --force')) return;
  const inside = call.with([], path);
  const files = askGit(inside, (git, folder) => {
    const [edited, untracked] = [git.edited(folder, [], true), git.untracked(folder, [], 'not-ignored')];
    return edited && untracked && [...edited, ...untracked];
  });
  report(call, `delete the work tree ${path} with its uncommitted files`, files);
};
