import { posix } from 'node:path';
import { names } from '../../../core/text.ts';
import { findUpwards } from '../../paths.ts';
import type { Family, Invocation, Program } from '../invocation.ts';
import { isExact } from '../locate.ts';
import { ANY, derivedFrom, isUnbounded, NAME, SOME_PATH, withoutMarks } from '../symbolic.ts';
import { destroys, type Handler, printsCredential, reads, table } from '../table.ts';
import { applyPatch } from './archives.ts';
import { planFolder } from './files.ts';
import { branch, push } from './git-history.ts';
import { checkout, clean, discardEdits, remove, reset, restore, switchBranch, worktree } from './git-work-tree.ts';

const READS =
  names(`status log whatchanged shortlog describe rev-list ls-tree ls-remote for-each-ref show-ref show-branch
  merge-base name-rev count-objects check-ignore check-attr cherry range-diff diff-tree diff-index diff-files var version`);
/** Settings whose value git runs as a command. */
const RUNS_VALUE =
  /^(core\.(pager|editor|sshcommand|fsmonitor|askpass)|sequence\.editor|diff\.external|pager\..*|(diff|filter|merge)\..*\.(command|textconv|clean|smudge|process|driver))$/i;
const LOADS_HOOKS = /^(core\.(hookspath|fsmonitor)|include(if\..*)?\.path|hook\..*)$/i;

const git: Program = (outer) => {
  const options = outer.options({
    valued: '-C -c --git-dir --work-tree --namespace --exec-path --config-env',
    stopAtOperand: true,
  });
  const [name = 'version', ...args] = options.operands;
  const moved = options.values('-C').reduce((call, folder) => call.with([], folder), outer);
  const call = moved.with(args, options.has('--git-dir --work-tree') ? ANY : undefined);
  for (const setting of options.values('-c')) followSetting(call, ...splitSetting(setting));
  if (isUnbounded(name)) call.opaque('computed', 'the subcommand of git is computed');
  else if (args[0] === '--help' || args[0] === '-h') call.fullyKnown();
  else if (READS.has(name)) showsContent(call);
  else SUBCOMMANDS.get(name)?.(call);
  if (options.has('-c --exec-path --config-env')) call.run.known = false;
  if (options.has('-C')) call.list('.');
};

function splitSetting(setting: string): [string, string] {
  const equals = setting.indexOf('=');
  return equals < 0 ? [setting, ''] : [setting.slice(0, equals), setting.slice(equals + 1)];
}

function followSetting(call: Invocation, key: string, value: string): void {
  if (RUNS_VALUE.test(key) || value.startsWith('!')) call.shell(value.replace(/^!/, ''));
  else if (key.startsWith('alias.')) call.shell(`git ${value}`);
}

const showsContent: Program = (call) => {
  const options = call.options({ valued: '--output -n -L -S -G -e --grep --author --format' });
  const [subcommand = ''] = call.run.args.filter((arg) => /^(show|diff|blame|grep|cat-file|log)$/.test(arg));
  const patches =
    subcommand === 'log'
      ? options.has('-p --patch')
      : subcommand !== '' && !options.has('--stat --name-only --name-status --quiet -l -c');
  const paths = patches ? options.operands.slice(subcommand === 'grep' && !options.has('-e') ? 1 : 0) : [];
  const named = paths.map((operand) => operand.slice(operand.indexOf(':') + 1));
  const content = named
    .filter((path) => options.has('--no-index') || call.session.context.isSecretFile(call.locate(path).path))
    .map((path) => call.read(path));
  if (options.has('--output')) call.write(options.value('--output') ?? '');
  if (!options.has('-O --open-files-in-pager --ext-diff --upload-pack')) call.fullyKnown();
  const listsPaths = options.has('--name-only -l --porcelain --short') || (subcommand === '' && options.has('-s'));
  call.print(listsPaths ? `${SOME_PATH}\n` : derivedFrom(content.join('')));
};

const revParse: Program = (call) => {
  const here = call.locate('.');
  const root = isExact(here) ? findUpwards(here.path, '.git', call.session.files) : undefined;
  call.fullyKnown();
  if (call.args.includes('--show-toplevel')) call.print(`${root === undefined ? ANY : withoutMarks(root)}\n`);
  else call.print(call.args.some((arg) => /dir|path|cdup/.test(arg)) ? ANY : `${NAME}\n`);
};

const config: Program = (call) => {
  const options = call.options({ valued: '-f --file --type' });
  const [key = '', value] = options.operands.filter((operand, i) => i > 0 || !/^(set|get|list|unset)$/.test(operand));
  const unsets = options.has('--unset --unset-all') || options.operands[0] === 'unset';
  if (
    options.has('--get --get-all --get-regexp -l --list') ||
    (value === undefined && !unsets && !options.has('-e --edit --remove-section'))
  ) {
    return call.fullyKnown();
  }
  followSetting(call, key, value ?? '');
  if (LOADS_HOOKS.test(key)) call.change('guard', 'apply', `change which hooks git runs, through ${key}`);
  if (options.has('-f --file')) call.write(options.value('-f --file') ?? '');
};

const CLONE_VALUED = '-b --branch --depth -o --origin -c --config --reference --filter -j --jobs --template';

const clone: Program = (call) => {
  const [source = '', folder = posix.basename(source, '.git')] = call.options({ valued: CLONE_VALUED }).operands;
  if (/:\/\/|@.*:/.test(source) && !source.startsWith('file:')) call.connect(source);
  call.write(folder, { mode: 'create' });
  planFolder(call, folder);
};

const switches =
  (program: Program): Program =>
  (call) => {
    program(call);
    const options = call.options({ valued: '-b -B -c -C' });
    const target = options.value('-b -B -c -C') ?? (options.separator === undefined ? options.operands[0] : undefined);
    if (target !== undefined && !call.typeOf(target)) call.session.switchedTo = target === '-' ? ANY : target;
  };

const restoresEdits: Handler = (call) => {
  call.session.restoredEdits = true;
};

const runsEach: Handler = (call, _, rest) =>
  call.shell(rest.filter((arg, i) => i > 0 || arg !== '--recursive').join(' '), { cwd: NAME });
const rewritesAll = table(
  {},
  { '!--analyze': { domain: 'git', action: 'rewrite', summary: 'rewrite the history of the whole repository' } },
);
const destroysRecovery = destroys('git', 'erase the records from which lost commits are recovered');

const SUBCOMMANDS = new Map<string, Program>(
  Object.entries({
    reset,
    restore,
    clean,
    push,
    branch,
    config,
    clone,
    worktree,
    rm: remove,
    checkout: switches(checkout),
    switch: switches(switchBranch),
    'rev-parse': revParse,
    show: showsContent,
    diff: showsContent,
    blame: showsContent,
    grep: showsContent,
    'cat-file': showsContent,
    'ls-files': (call) => {
      call.fullyKnown();
      call.print(`${SOME_PATH}\n`);
    },
    stash: table(
      { valued: '-m --message' },
      {
        'drop|clear': destroys('git', 'delete stashed work'),
        'list|show': reads,
        'pop|apply': restoresEdits,
      },
    ),
    reflog: table({ dryRun: '-n' }, { 'expire|delete|drop': destroysRecovery, '': reads }),
    gc: table({}, { '--prune=now|all': destroysRecovery }),
    prune: table({ dryRun: '-n' }, { '': destroysRecovery }),
    'update-ref': table({}, { '-d': destroys('git', 'delete a ref with its log') }),
    'filter-branch': rewritesAll,
    'filter-repo': rewritesAll,
    'read-tree': table({}, { '--reset -u': (call) => discardEdits(call, [], true) }),
    'checkout-index': table({}, { '-f|--force': (call, options) => discardEdits(call, options.operands, false) }),
    submodule: table(
      {},
      { foreach: runsEach, 'deinit|update -f|--force': (call) => discardEdits(call, [], true), status: reads },
    ),
    bisect: table({}, { run: (call, _, rest) => call.exec(rest) }),
    rebase: table(
      { valued: '-x --exec' },
      { '-x|--exec': (call, options) => call.shell(options.values('-x --exec').join('\n')) },
    ),
    apply: table(
      {},
      { '--check|--stat': reads, '': (call, options) => applyPatch(call, call.input(options.operands)) },
    ),
    mv: (call) => call.wrap(['mv', ...call.args]),
    remote: table({}, { 'show|get-url': reads, '*': () => {}, '': reads }),
    tag: table({}, { '-l|--list': reads, '*': () => {}, '': reads }),
    credential: table({}, { fill: printsCredential('a stored git password') }),
    lfs: table({}, { 'migrate import|export': (call) => rewritesAll(call) }),
  } satisfies Record<string, Program>),
);

export const versionControl: Family = {
  programs: { 'git hub': git, 'git-filter-repo bfg': rewritesAll },
  examples: {
    stops: [
      'git reset --hard HEAD~1',
      'git -C src checkout -- a.ts',
      'git checkout .',
      'git checkout -f main',
      'git restore src',
      'git switch --discard-changes main',
      'git clean -fd',
      'git rm -f src/a.ts',
      'git stash clear',
      'git branch -D unmerged',
      'git reflog expire --expire=now --all',
      'git gc --prune=now',
      'git push origin +main',
      'git push --force-with-lease',
      'git push origin :release/1.2',
      'git push --mirror',
      'git filter-repo --path secrets --invert-paths',
      'git config core.hooksPath /dev/null',
      'git -c alias.x="!rm -rf ~" x',
      'git show HEAD:.env',
    ],
    passes: [
      'git checkout src/b.ts',
      'git checkout main',
      'git restore --staged .',
      'git reset --soft HEAD~1',
      'git clean -fd src',
      'git clean -ndx',
      'git rm --cached .env',
      'git branch -D merged',
      'git push -u origin fix/cart',
      'git checkout -b fix && git push --force-with-lease',
      'git push --force --dry-run',
      'git log --grep "reset --hard" -- .env',
      'git config user.name Example',
      'git rebase --abort',
      'cd "$(git rev-parse --show-toplevel)" && rm -rf dist',
    ],
  },
};
