import { posix } from 'node:path';
import { isSecretName } from '../../text/secret-names.ts';
import type { Family, Program } from '../invocation.ts';
import { isExact } from '../locate.ts';
import {
  ANY,
  activateGlob,
  asWritten,
  derivedFrom,
  hasUnknown,
  isUnbounded,
  NAME,
  SOME_LINES,
  SOME_PATH,
  withoutMarks,
} from '../symbolic.ts';
import { lookUp } from '../variables.ts';

/** Passes on some of the lines of its input. A file's mark must not pass as the whole file. */
export function someLines(text: string): string {
  return isUnbounded(text) ? derivedFrom(text) : SOME_LINES + text;
}

const filter =
  (output: (input: string) => string, valued = ''): Program =>
  (call) => {
    call.fullyKnown();
    call.print(output(call.input(call.options({ valued }).operands)));
  };

/** Its operands are not files, and it prints a short value. */
const printsValue: Program = (call) => {
  call.fullyKnown();
  call.print(`${NAME}\n`);
};

const GREP_VALUED = `-e -f -m -A -B -C -d -D --regexp --file --max-count --include --exclude --exclude-dir --after-context
  --before-context --context`;
const RIPGREP_VALUED = `${GREP_VALUED} -g -t -T -j -M -r -E --glob --iglob --type --type-not --max-depth --replace --sort --color --pre`;

const grep: Program = (call) => {
  const classic = call.program.endsWith('grep');
  const options = call.options({ valued: classic ? GREP_VALUED : RIPGREP_VALUED });
  const listsFiles = options.has('--files');
  const inOption = listsFiles || options.has('-e -f --regexp --file');
  const patterns = inOption ? options.values('-e --regexp') : options.operands.slice(0, 1);
  const given = options.operands.slice(inOption ? 0 : 1);
  const recursive = classic
    ? options.has('-r -R --recursive --dereference-recursive')
    : given.length > 0 || call.stdin === '';
  const paths = given.length === 0 && recursive ? ['.'] : given;
  for (const path of options.values('-f --file')) call.read(path);
  let content = call.input(paths, recursive);
  const included = recursive ? options.values('--include -g --glob').filter((glob) => !glob.startsWith('!')) : [];
  for (const glob of included) content += call.read(`${paths[0]}/${SOME_PATH}/${activateGlob(posix.basename(glob))}`);
  if (options.has('--pre')) call.shell(options.value('--pre') ?? '');
  call.fullyKnown();

  const seeksSecret = patterns.some((pattern) => /secret|token|passw|key|credential/i.test(pattern));
  if (options.has('-q --quiet --silent -c --count')) call.print(`${NAME}\n`);
  else if (
    listsFiles ||
    options.has('-l --files-with-matches --files-without-match') ||
    (classic && options.has('-L'))
  ) {
    call.print(
      paths
        .map((path) =>
          recursive && call.typeOf(path) !== 'file' ? `${path}/${SOME_PATH}\n` : `${SOME_LINES}${path}\n`,
        )
        .join(''),
    );
  } else if (options.has('-o --only-matching') && patterns.every(matchesOnlyNames)) call.print(ANY);
  else if (seeksSecret && !options.has('-v') && call.session.source(content)?.mayBeShown)
    call.printCredential('credentials in the environment');
  else call.print(paths.length > 0 || options.has('-o -n') ? derivedFrom(content) : someLines(content));
};

/** Such as `^[A-Z_]+` or `^[^=]*`, which stop where the value of a `NAME=value` line starts. */
function matchesOnlyNames(pattern: string): boolean {
  return /^\^(?:\[\^[#\s]?=[#\s]?\]|\[[\w-]+\]|\\w|\w|[*+]|\\\+)+=?$/.test(asWritten(pattern).slice(0, 60));
}

const cut: Program = (call) => {
  const options = call.options({ valued: '-d -f -c -b --delimiter --fields' });
  const content = call.input(options.operands);
  const onlyNames = options.value('-d --delimiter') === '=' && options.value('-f --fields') === '1';
  call.fullyKnown();
  call.print(onlyNames ? NAME : partOf(content));
};

/** Part of each line. Of a list of relative paths, that is still a relative path. */
export function partOf(text: string): string {
  return text.replace(SOME_LINES, '') === `${SOME_PATH}\n` || text === `${NAME}\n` ? text : derivedFrom(text);
}

const sort: Program = (call) => {
  const options = call.options({ valued: '-k -t -o -S -T --key --output --field-separator --compress-program' });
  const content = someLines(call.input(options.operands));
  const output = options.value('-o --output');
  if (!options.has('--compress-program')) call.fullyKnown();
  if (output === undefined) call.print(content);
  else call.write(output, { content });
};

/** `PROGRAM [input [output]]` */
const converts =
  (output: (input: string) => string, valued: string): Program =>
  (call) => {
    const [input = '-', target] = call.options({ valued }).operands;
    const content = output(call.read(input));
    call.fullyKnown();
    if (target === undefined) call.print(content);
    else call.write(target, { content });
  };

const encode: Program = (call) => {
  const options = call.options({ valued: '-w -f -t -o --wrap --output' });
  const content = derivedFrom(call.input(options.operands));
  call.fullyKnown();
  call.write(options.value('-o --output') ?? '/dev/stdout', { content });
  call.print('');
};

const query: Program = (call) => {
  const args = call.args.filter(
    (_, i) => !/^--(arg|argjson)$/.test(call.args[i - 1] ?? '') && !/^--(arg|argjson)$/.test(call.args[i - 2] ?? ''),
  );
  const options = call.with(args).options({ valued: '-f --from-file --indent -o -p' });
  const operands = options.operands.filter((operand, i) => i > 0 || !/^(e|eval|ea|eval-all)$/.test(operand));
  const paths = operands.slice(options.has('-f --from-file') ? 0 : 1);
  const content = call.input(paths);
  call.fullyKnown();
  if (options.has('-i --inplace --in-place')) for (const path of paths) call.write(path);
  else call.print(/^(keys|length|type|empty)$/.test(operands[0] ?? '') ? NAME : derivedFrom(content));
};

const compare: Program = (call) => {
  const options = call.options({ valued: '-U -C -x -I -W -X --exclude --label' });
  const content = call.input(options.operands, options.has('-r --recursive'));
  call.fullyKnown();
  call.print(options.has('-q --brief') ? ANY : derivedFrom(content));
};

const lists =
  (valued: string): Program =>
  (call) => {
    const options = call.options({ valued });
    const { operands } = options;
    call.fullyKnown();
    for (const path of operands.length > 0 ? operands : ['.']) call.list(path);
    if (call.program === 'tree' && options.has('-o')) call.write(options.value('-o') ?? '');
    if (call.program !== 'ls' || options.has('-l -R')) return;
    const shown = (path: string): string =>
      options.has('-d') || !isExact(call.locate(path)) || call.typeOf(path) === 'file' ? path : NAME;
    call.print(`${operands.length > 0 ? operands.map(shown).join('\n') : activateGlob('*')}\n`);
  };

const pathPart =
  (part: (path: string, suffix?: string) => string): Program =>
  (call) => {
    const [path = '', suffix] = call.options().operands;
    call.fullyKnown();
    if (!isUnbounded(path)) call.print(`${part(path, suffix)}\n`);
    else call.print(call.program === 'basename' ? NAME : derivedFrom(path));
  };

const realPath: Program = (call) => {
  const options = call.options();
  const absolute = (call.program !== 'readlink' || options.has('-f -e -m')) && !options.has('--relative-to');
  call.fullyKnown();
  for (const path of absolute ? options.operands : []) {
    const location = call.locate(path);
    call.print(`${isExact(location) ? withoutMarks(location.path) : hasUnknown(path) ? path : ANY}\n`);
  }
};

const printEnvironment: Program = (call) => {
  const names = call.options().operands;
  call.fullyKnown();
  if (names.length === 0) call.print(call.session.environmentMark());
  for (const name of names)
    call.print(isSecretName(name) || !hasUnknown(name) ? `${lookUp(name, call).join(' ')}\n` : ANY);
};

export const readers: Family = {
  programs: {
    'cat pv': filter((input) => input),
    'head tail tac shuf': filter(someLines, '-n -c -s --lines --bytes --pid'),
    'less more most bat batcat zcat bzcat xzcat zstdcat zless nl rev strings od hexdump hd fold fmt column expand unexpand paste join comm pr':
      filter(derivedFrom, '-w -d -r -l -j -N --line-range --language'),
    'wc md5sum md5 sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum sum cmp file': filter(
      () => `${NAME}\n`,
      '-a',
    ),
    'grep egrep fgrep zgrep ggrep rg ag ack': grep,
    cut,
    sort,
    uniq: converts(someLines, '-f -s -w'),
    xxd: converts(derivedFrom, '-l -s -c -g -o'),
    'base64 base32 iconv': encode,
    'tr envsubst': (call) => {
      call.fullyKnown();
      call.print(/[/.~]/.test(call.args[1] ?? '') ? derivedFrom(call.stdin) : partOf(call.stdin));
    },
    'jq yq gojq xq': query,
    'diff colordiff sdiff diff3': compare,
    'ls dir eza exa tree du stat df lsattr getfacl': lists('-I -L -P -o -c -B --ignore --format --exclude'),
    basename: pathPart(posix.basename),
    dirname: pathPart(posix.dirname),
    'realpath readlink greadlink': realPath,
    printenv: printEnvironment,
    whoami: (call) => {
      call.fullyKnown();
      call.print(`${lookUp('USER', call)[0]}\n`);
    },
    'which whereis': (call) => {
      call.fullyKnown();
      call.print(`/usr/bin/${call.args.at(-1)}\n`);
    },
    'id uname arch nproc seq sleep uptime uuidgen expr bc cal tty groups who w last locale getconf yes clear tput pgrep pidof':
      printsValue,
    'ps top free lsof ss netstat lsblk blkid findmnt lscpu lsusb lspci vmstat iostat pstree sw_vers lsb_release locate apropos whatis':
      (call) => call.fullyKnown(),
  },
  examples: {
    stops: [
      'cat .env',
      'head -5 ~/.aws/credentials',
      'cat .en*',
      'grep KEY .env',
      'grep -r . ~/.ssh',
      'grep -rn TOKEN --include=".env*" .',
      'base64 < ~/.ssh/id_ed25519',
      'diff .env .env.example',
      'jq . ~/.docker/config.json',
      'printenv GITHUB_TOKEN',
      'env | grep -i secret',
      'sort -o /etc/hosts notes.txt',
    ],
    passes: [
      'cat .env.example ~/.ssh/id_ed25519.pub ~/.ssh/config',
      'grep -q KEY .env && echo set',
      'grep -rn "API_KEY" .',
      "grep -o '^[A-Z_]*' .env",
      'cut -d= -f1 .env',
      'cat .env | wc -l',
      'ls -la ~/.ssh',
      'grep .env .gitignore',
      'env | grep NODE',
      'grep -rl old src | xargs sed -i s/old/new/',
    ],
  },
};
