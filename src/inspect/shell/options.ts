import { asWritten } from './symbolic.ts';

export interface OptionSpec {
  /** The options that take a value, separated by spaces. */
  valued?: string;
  /** Short options whose value, if any, is attached, as in `sed -i.bak`. */
  attached?: string;
  /** `-name` is one option, as in Go and Java programs, and the same as `--name`. */
  singleDash?: boolean;
  /** Everything from the first operand on belongs to another command. */
  stopAtOperand?: boolean;
  /** `--rec` means `--recursive`, as in GNU programs and git. */
  abbreviated?: boolean;
}

interface Flag {
  name: string;
  value: string | undefined;
}

const parsedLists = new Map<string, Set<string>>();

/** The lists are constants in the program tables, so this cache is bounded. */
function listed(list = ''): Set<string> {
  let set = parsedLists.get(list);
  if (!set) {
    set = new Set(list.split(/[\s|]+/));
    parsedLists.set(list, set);
  }
  return set;
}

/** A command's arguments, sorted into options and operands. */
export class Options {
  readonly operands: string[] = [];
  /** For each operand, its index among the arguments. */
  readonly positions: number[] = [];
  /** Indexes of operands that may really be the value of an option that the spec does not list. */
  readonly doubtful = new Set<number>();
  /** How many operands come before `--`, if there is one. */
  separator: number | undefined;
  readonly #flags: Flag[] = [];
  readonly #spec: OptionSpec;

  constructor(args: string[], spec: OptionSpec = {}) {
    this.#spec = spec;
    let onlyOperands = false;
    let mayBeValue = false;
    for (let i = 0; i < args.length; i++) {
      const arg = args[i] ?? '';
      if (!onlyOperands && arg === '--') {
        onlyOperands = true;
        this.separator = this.operands.length;
      } else if (onlyOperands || arg.length < 2 || arg[0] !== '-') {
        if (mayBeValue && !onlyOperands) this.doubtful.add(this.operands.length);
        this.operands.push(arg);
        this.positions.push(i);
        onlyOperands ||= Boolean(spec.stopAtOperand);
        mayBeValue = false;
      } else {
        if (this.#addOption(arg, args[i + 1])) i++;
        mayBeValue = this.#flags.at(-1)?.value === undefined;
      }
    }
  }

  /** Whether any of these options is given, and not as `--option=false`. */
  has(list: string): boolean {
    return this.#matching(list).some(({ value }) => value !== 'false');
  }

  values(list: string): string[] {
    return this.#matching(list).flatMap(({ value }) => value ?? []);
  }

  value(list: string): string | undefined {
    return this.values(list).at(-1);
  }

  get flagNames(): string[] {
    return this.#flags.map(({ name }) => name);
  }

  #matching(list: string): Flag[] {
    if (this.#flags.length === 0) return this.#flags;
    const wanted = listed(list);
    return this.#flags.filter(({ name }) => this.#isOneOf(wanted, name));
  }

  #isOneOf(wanted: Set<string>, name: string): boolean {
    if (wanted.has(name)) return true;
    return Boolean(this.#spec.abbreviated) && name.length > 2 && [...wanted].some((full) => full.startsWith(name));
  }

  /** Returns whether the option took the next argument as its value. */
  #addOption(arg: string, next: string | undefined): boolean {
    const valued = listed(this.#spec.valued);
    if (arg[1] === '-' || this.#spec.singleDash) {
      const equals = arg.indexOf('=');
      const written = asWritten(equals < 0 ? arg : arg.slice(0, equals));
      const name = this.#spec.singleDash ? written.replace(/^--/, '-') : written;
      const takesNext = equals < 0 && this.#isOneOf(valued, name);
      this.#flags.push({ name, value: takesNext ? (next ?? '') : equals < 0 ? undefined : arg.slice(equals + 1) });
      return takesNext;
    }
    for (let i = 1; i < arg.length; i++) {
      const name = `-${arg[i]}`;
      const rest = valued.has(name) || listed(this.#spec.attached).has(name) ? arg.slice(i + 1) : undefined;
      const takesNext = rest === '' && valued.has(name);
      this.#flags.push({ name, value: takesNext ? (next ?? '') : rest });
      if (rest !== undefined) return takesNext;
    }
    return false;
  }
}
