import { LIMITS } from '../../../core/limits.ts';
import { isRecord, shellQuote } from '../../../core/text.ts';
import { findUpwards, joinPath } from '../../paths.ts';
import type { Family, Invocation, Program } from '../invocation.ts';
import { isExact } from '../locate.ts';
import { Options } from '../options.ts';
import { withoutMarks } from '../symbolic.ts';
import { type Handler, printsSetup, table } from '../table.ts';
import { splitEnvironment } from './wrappers.ts';

const RUNNER_VALUED = `-p --package -w --workspace --from --with --with-requirements --python --extra --group --project
  --directory --env-file --spec -n --name --prefix --filter --config --only-group --index --cwd -e --environment --env`;

/** Runs the rest of the line as a command, as `npx` and `uv run` do. */
export const runsTool: Handler = (call, _, rest) => {
  const options = new Options(rest, { valued: `${RUNNER_VALUED} -c --call`, stopAtOperand: true });
  const via = [call.program, ...call.args.slice(0, call.args.length - rest.length)];
  const text = options.value('--call') ?? (/^(npx|npm|pnpm)$/.test(call.program) ? options.value('-c') : undefined);
  if (text !== undefined) return call.shell(text);
  const { env, argv } = splitEnvironment(call, options.operands);
  const [tool, ...args] = argv;
  if (tool === undefined) return;
  const name = tool.replace(/(?<=.)(@|==)[^/]*$/, '');
  const script = name.endsWith('.py') || options.has('-m --module');
  const start = script ? ['python', ...(name.endsWith('.py') ? [] : ['-m'])] : [];
  call.wrap([...start, PACKAGE_PROGRAMS[name] ?? name, ...args], { env, via, cwd: options.value('--directory --cwd') });
};

/** Packages whose program has another name. */
const PACKAGE_PROGRAMS: Record<string, string> = Object.assign(Object.create(null), {
  'aws-cdk': 'cdk',
  'firebase-tools': 'firebase',
  'netlify-cli': 'netlify',
  '@railway/cli': 'railway',
  '@vscode/vsce': 'vsce',
  '@changesets/cli': 'changeset',
  '@mikro-orm/cli': 'mikro-orm',
  'eas-cli': 'eas',
  'dotenv-cli': 'dotenv',
});

const DESTRUCTIVE_TASK =
  /(^|[:_-])((db|database|schema)[:_-](reset|drop|wipe|nuke)|(reset|drop|wipe|nuke)[:_-](db|database)|migrate[:_-](reset|fresh))($|[:_-])/;

/** A task whose body cannot be read is judged by its name, where that leaves no doubt. */
function judgeTaskName(call: Invocation, name: string): void {
  if (DESTRUCTIVE_TASK.test(name) && !/test/.test(name))
    call.change('database', 'destroy', `run the task ${name}, which by its name drops a database`);
}

/** Follows a script in the nearest package.json. Returns whether there is one by that name. */
export function runPackageScript(call: Invocation, name: string, args: string[]): boolean {
  const here = call.locate('.');
  const folder = isExact(here) ? findUpwards(here.path, 'package.json', call.session.files) : undefined;
  const manifest = folder && joinPath(folder, 'package.json');
  const scripts = manifest ? scriptsIn(call, manifest) : {};
  if (!folder || typeof scripts[name] !== 'string') {
    judgeTaskName(call, name);
    return false;
  }
  for (const stage of [`pre${name}`, name, `post${name}`]) {
    const body = scripts[stage];
    const caller = `${manifest}#${stage}`;
    if (typeof body !== 'string' || call.scope.callers.includes(caller)) continue;
    const text = withoutMarks(body) + (stage === name ? args.map((arg) => ` ${shellQuote(arg)}`).join('') : '');
    call.shell(text, { cwd: withoutMarks(folder), script: caller });
  }
  return true;
}

function scriptsIn(call: Invocation, manifest: string): Record<string, unknown> {
  const { files } = call.session;
  const text = files.content(manifest) ?? files.read(call.locate(manifest).path, LIMITS.settingsBytes)?.text ?? '';
  call.session.spend(text.length >> 9);
  try {
    const { scripts } = JSON.parse(text);
    return isRecord(scripts) ? scripts : {};
  } catch {
    return {};
  }
}

const taskRunner: Program = (call) => {
  const options = call.options({ valued: '-C -f -j -d --directory --file' });
  if (!options.has('-n --dry-run --dry --just-print')) for (const name of options.operands) judgeTaskName(call, name);
};

/** Runs what follows `--`. */
export const runsAfterSeparator: Handler = (call, options, rest) => {
  const at = call.args.indexOf('--');
  if (at < 0) runsTool(call, options, rest);
  else call.wrap(call.args.slice(at + 1));
};

export const runners: Family = {
  programs: {
    'npx pnpx bunx uvx corepack': table({ stopAtOperand: true }, { '': runsTool }),
    'pipx pipenv': table({}, { run: runsTool }),
    'conda mamba micromamba pixi': table({}, { run: runsTool, 'shell.*|shell|shell-hook': printsSetup }),
    'bundle bundler': table({}, { exec: runsTool }),
    'pyenv rbenv nodenv goenv jenv asdf volta': table(
      {},
      { 'exec|run': runsTool, 'init|virtualenv-init': printsSetup },
    ),
    'mise rtx fnm devbox nvm': table({}, { 'exec|x|run': runsAfterSeparator, 'activate|env|shellenv': printsSetup }),
    direnv: table({}, { exec: (call, _, rest) => call.wrap(rest.slice(1)), 'hook|export': printsSetup }),
    'ssh-agent dircolors starship zoxide opam luarocks register-python-argcomplete': table({}, { '': printsSetup }),
    'aws-vault chamber dotenvx': table({}, { 'exec|run': runsAfterSeparator }),
    'make gmake just task': taskRunner,
  },
  examples: {
    stops: [
      'npx -y prisma@5 migrate reset',
      'uv run --with x alembic downgrade base',
      'bundle exec rake db:drop',
      'conda run -n app python manage.py flush',
      'aws-vault exec prod -- aws s3 rb s3://b',
      'npx rimraf ~/Documents',
      'make db-reset',
    ],
    passes: [
      'npx vitest run',
      'uv run pytest -x',
      'npx rimraf dist',
      'eval "$(pyenv init -)"',
      'make clean',
      'make -n db-reset',
    ],
  },
};
