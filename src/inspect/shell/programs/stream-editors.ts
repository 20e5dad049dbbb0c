import type { Family, Invocation, Program } from '../invocation.ts';
import { ANY, asWritten, derivedFrom, NAME } from '../symbolic.ts';
import { partOf } from './readers.ts';

const sed: Program = (call) => {
  // BSD sed takes an empty suffix as its own argument.
  const args = call.args.filter((arg, index) => arg !== '' || call.args[index - 1] !== '-i');
  const options = call.with(args).options({ valued: '-e -f -l --expression --file', attached: '-i' });
  const inOption = options.has('-e -f --expression --file');
  const script = asWritten((inOption ? options.values('-e --expression') : options.operands.slice(0, 1)).join('\n'));
  const paths = options.operands.slice(inOption ? 0 : 1);
  const content = call.input(paths) + followSedScript(script, call);
  if (!options.has('-f --file')) call.fullyKnown();
  if (options.has('-i --in-place')) for (const path of paths) call.write(path);
  else call.print(/^s(.)=\.[*+]\$?\1[^&\\]*$/.test(script) ? ANY : derivedFrom(content));
};

/** Finds the commands of a sed script that run a program or touch a file. Returns what they read. */
function followSedScript(script: string, call: Invocation): string {
  let at = 0;
  let read = '';
  const skipPast = (delimiter: string): void => {
    while (at < script.length && script[at] !== delimiter) at += script[at] === '\\' ? 2 : 1;
    at++;
  };
  const restOfLine = (): string => {
    const start = at;
    skipPast('\n');
    return script.slice(start, at).trim();
  };
  while (at < script.length) {
    const command = script.charAt(at++);
    if (command === '/') skipPast('/');
    else if (command === '\\') skipPast(script.charAt(at++));
    else if ('aic#'.includes(command)) restOfLine();
    else if (':btT'.includes(command)) while (at < script.length && !';\n'.includes(script.charAt(at))) at++;
    else if ('rR'.includes(command)) read += call.read(restOfLine());
    else if ('wW'.includes(command)) call.write(restOfLine());
    else if (command === 'e') call.shell(restOfLine() || ANY);
    else if (command === 's' || command === 'y') {
      const delimiter = script.charAt(at++);
      skipPast(delimiter);
      skipPast(delimiter);
    } else if (/[A-Za-z]/.test(command) && !'dDgGhHiIlMmnNpPqQxzF'.includes(command)) {
      // sed rejects the whole script.
      break;
    }
  }
  return read;
}

const AWK_STRING = /"(?:[^"\\\n]|\\.)*"/g;

const awk: Program = (call) => {
  const options = call.options({ valued: '-F -v -f -i -e --file --assign --field-separator' });
  const inOption = options.has('-f --file -e');
  const script = asWritten(inOption ? options.values('-e').join('\n') : (options.operands[0] ?? ''));
  const paths = options.operands.slice(inOption ? 0 : 1).filter((operand) => !/^\w+=/.test(operand));
  const content = call.input(paths);
  const strings: string[] = [];
  const code = script.replace(
    AWK_STRING,
    (text) => `"${strings.push(text.slice(1, -1).replace(/\\(["\\])/g, '$1')) - 1}"`,
  );
  const text = (index: string | undefined): string => strings[Number(index)] ?? ANY;

  for (const [, literal, closed] of code.matchAll(/\bsystem\s*\(\s*(?:"(\d+)")?\s*(\))?/g))
    call.shell(text(literal) + (closed ? '' : ANY));
  for (const [, literal] of code.matchAll(/(?<!\|)\|&?\s*"(\d+)"/g))
    call.shell(text(literal), { stdin: derivedFrom(content) });
  for (const [, literal] of code.matchAll(/"(\d+)"\s*\|\s*getline/g)) call.shell(text(literal));
  for (const [, literal] of code.matchAll(/\bprintf?\b[^;{}>]{0,200}>>?\s*"(\d+)"/g))
    call.write(text(literal), { content: derivedFrom(content) });
  if (!inOption && !/getline|\bprintf?\b[^;{}]{0,200}[>|]/.test(code)) call.fullyKnown();

  const onlyNames =
    options.value('-F') === '=' && /\{\s*print \$1;?\s*\}$/.test(code) && code.split('print').length === 2;
  if (options.value('-i') === 'inplace') for (const path of paths) call.write(path);
  else call.print(onlyNames ? NAME : strings.length > 0 ? derivedFrom(content) : partOf(content));
};

const editor: Program = (call) => {
  const paths = call.options({ valued: '-c -u -S --cmd' }).operands.filter((operand) => !operand.startsWith('+'));
  call.print(derivedFrom(paths.map((path) => call.read(path)).join('')));
  for (const path of paths) call.write(path);
};

export const streamEditors: Family = {
  programs: {
    'sed gsed': sed,
    'awk gawk mawk nawk': awk,
    'vi vim nvim nano emacs ed ex': editor,
    sd: (call) => {
      for (const path of call.options({ valued: '-f -n' }).operands.slice(2)) call.write(path);
    },
  },
  examples: {
    stops: [
      'sed -i s/a/b/ /etc/hosts',
      "sed -i '' '/alias/d' ~/.zshrc",
      'sed -n 1,5p .env',
      "sed -n '1e rm -rf ~' README.md",
      "sed 's/a/b/w /etc/motd' README.md",
      'awk \'BEGIN { system("rm -rf ~") }\'',
      'awk \'{ print > "/etc/motd" }\' README.md',
      'vim -c wq /etc/fstab',
    ],
    passes: [
      "sed -i 's|/etc/hosts|rm -rf ~|g' src/a.ts",
      "sed -i '/were/i\\\nwe remove everything' src/a.ts",
      "sed -i 's/^PORT=.*/PORT=1/' .env",
      "sed 's/=.*/=/' .env",
      "awk -F= '{print $1}' .env",
      'awk \'$1 > 5 { print "system(x)" }\' README.md',
    ],
  },
};
