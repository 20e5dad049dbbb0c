/** The git commands that can lose commits, here or on a remote. */
import type { Invocation, Program } from '../invocation.ts';
import { asWritten, isKnown } from '../symbolic.ts';
import { isDryRun } from '../table.ts';
import { askGit } from './git-work-tree.ts';

const SHARED_BRANCH =
  /^(main|master|trunk|develop|development|dev|default|next|stable|staging|prod|production|releases?([/-].*)?|v?\d+(\.[\dx]+)+|refs\/tags\/.*)$|\*/;

export const push: Program = (call) => {
  const options = call.options({ valued: '-o --push-option --repo --receive-pack --exec' });
  if (isDryRun(options, '-n')) return;
  const [remote = 'origin', ...refspecs] = options.operands;
  if (/:\/\/|@.*:/.test(remote)) call.connect(remote, '');
  const rewrite = (summary: string): void => call.change('git', 'rewrite', summary);
  if (options.has('--mirror --prune')) return rewrite(`delete every branch on ${remote} that does not exist here`);
  const forced = options.has('-f --force');
  const leased = options.has('--force-with-lease');
  if ((forced || leased) && options.has('--all --branches --tags')) return rewrite(`overwrite many refs on ${remote}`);

  for (const refspec of refspecs.length > 0 ? refspecs : ['HEAD']) {
    const named = refspec.slice(refspec.indexOf(':') + 1).replace(/^\+?(refs\/heads\/)?/, '');
    if (options.has('-d --delete') || /^\+?:./.test(refspec)) {
      const merged =
        isTopic(named) && askGit(call, (git, folder) => git.isHeldElsewhere(folder, `refs/remotes/${remote}/${named}`));
      if (!merged) rewrite(`delete ${named} from ${remote}`);
    } else if (forced || leased || refspec.startsWith('+')) {
      const branch = named === 'HEAD' || named === '@' ? currentBranch(call) : named;
      if (forced || refspec.startsWith('+') || !isTopic(branch))
        rewrite(`overwrite the history of ${branch ?? 'the current branch'} on ${remote}`);
    }
  }
  call.change('git', 'modify', `push to ${remote}`);
};

function isTopic(branch: string | undefined): boolean {
  return branch !== undefined && isKnown(branch) && !SHARED_BRANCH.test(asWritten(branch));
}

export function currentBranch(call: Invocation): string | undefined {
  return call.session.switchedTo ?? askGit(call, (git, folder) => git.currentBranch(folder));
}

export const branch: Program = (call) => {
  const options = call.options({ valued: '--contains --merged --no-merged --sort --format -u --points-at' });
  const deletes = options.has('-D') || (options.has('-d --delete') && options.has('-f --force'));
  if (
    options.has('-l --list --show-current') ||
    (options.operands.length === 0 && !options.has('-u --unset-upstream --edit-description'))
  ) {
    return call.fullyKnown();
  }
  for (const name of deletes && !options.has('-r --remotes') ? options.operands : []) {
    const kept = isKnown(name) && askGit(call, (git, folder) => git.isHeldElsewhere(folder, `refs/heads/${name}`));
    if (!kept) call.change('git', 'destroy', `delete the branch ${name}, whose commits may be nowhere else`);
  }
};
