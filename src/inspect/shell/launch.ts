import { posix } from 'node:path';
import type { RunEffect } from '../../core/effect.ts';
import { Actor } from './actor.ts';
import { deeper } from './control-flow.ts';
import { Invocation } from './invocation.ts';
import { isExact } from './locate.ts';
import { programNamed } from './programs/index.ts';
import { runUnknown } from './programs/unknown.ts';
import type { Scope } from './scope.ts';
import type { State } from './state.ts';
import { ANY, DOWNLOAD, isKnown, SOME_LINES } from './symbolic.ts';

const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin$/;
const ASKS_FOR_HELP = /^(--help|--version)$/;
const SHEBANG = /^#![ \t]*(?:\S*\/)?(?:env[ \t]+(?:-\S+[ \t]+)*)?([\w.+-]+)/;

/** Records the run of one program, and asks its table what it would do. */
export function runProgram(argv: string[], state: State, outer: Scope): void {
  const [symbolic, ...args] = argv;
  if (symbolic === undefined) return;
  const scope = { ...deeper(outer), via: undefined };
  const { session } = scope;
  session.spend(1 + (args.length >> 2));
  const word = session.withContents(symbolic).replaceAll(SOME_LINES, '');
  const name = posix.basename(word);
  if (!isKnown(name) || word.includes(DOWNLOAD)) {
    const actor = new Actor({ state, scope });
    if (word.includes(DOWNLOAD)) actor.opaque('download', 'the command to run comes from the network');
    else if (scope.script) actor.add({ kind: 'run', program: session.display(word), args: [], script: scope.script });
    else actor.opaque('computed', `the program to run, ${word}, is computed`);
    scope.stdout(ANY);
    return;
  }

  const installed = !word.includes('/') || SYSTEM_FOLDER.test(posix.dirname(word));
  const run: RunEffect = {
    kind: 'run',
    program: installed ? name : session.display(word),
    args: args.map((arg) => session.display(arg)),
    step: session.stepOf(argv),
  };
  if (session.alteredPrograms) run.altered = true;
  if (outer.via) run.via = outer.via;
  if (scope.script) run.script = scope.script;
  const call = new Invocation(name.toLowerCase().replace(/\.exe$/, ''), args, run, { state, scope });
  call.add(run);

  const isScript = !installed && runAsScript(word, call);
  const program = programNamed(call.program);
  if (args.length === 1 && ASKS_FOR_HELP.test(args[0] ?? '')) call.fullyKnown();
  else if (program) program(call);
  else if (!isScript) runUnknown(call);
  if (!call.printed) scope.stdout(ANY);
}

/** Follows a program that is named by its path, if it is a shell script or this call wrote it. */
function runAsScript(path: string, call: Invocation): boolean {
  const location = call.locate(path);
  if (!isExact(location)) return false;
  const { files } = call.session;
  const written = files.content(location.path);
  const start = written === undefined ? files.read(location.path, 200)?.text : call.session.withContents(written);
  if (start === undefined || start.includes('\0')) return false;
  const interpreter = SHEBANG.exec(start)?.[1] ?? 'sh';
  if (/^(ba|da|z|k|a)?sh$/.test(interpreter)) {
    // A copy of a program is not text, though the mark for its content looks the same.
    const copied = call.session.source(start)?.effect;
    if (copied?.kind === 'read' && copied.path !== location.path) call.exec([copied.path, ...call.args]);
    else call.shellFile(path, call.args);
    return true;
  }
  if (written !== undefined) call.embed('code', written, interpreter);
  return false;
}
