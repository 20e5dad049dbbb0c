import { describeTarget, type Effect } from '../core/effect.ts';
import { isRecord, printable, truncate } from '../core/text.ts';
import type { Finding } from '../core/verdict.ts';

const EFFECTS_SHOWN = 30;
const LINES_SHOWN = 200;

export interface Previewed {
  tool: string;
  server?: string | undefined;
  cwd: string;
  args: unknown;
  effects: Effect[];
  findings: Finding[];
  notes: string[];
}

/** A masked call as a person reads it before answering. The agent's text can neither hide in it nor fake a line. */
export function previewOf({ tool, server, cwd, args, effects, findings, notes }: Previewed): string {
  const lines = [
    `${tool}${server ? ` of ${server}` : ''}, in ${cwd}`,
    ...Object.entries(isRecord(args) ? args : { args }).flatMap(([name, value]) => argumentLines(name, value)),
    'Why it waits:',
    ...findings.map(({ message, ruleId }) => `  ${message} [${ruleId}]`),
    ...notes.map((note) => `  ${note}`),
    ...(effects.length > 0 ? ['Effects:', ...effectLines(effects)] : []),
  ];
  return lines.map(printable).join('\n');
}

function argumentLines(name: string, value: unknown): string[] {
  const lines = (typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '')).split('\n');
  if (lines.length === 1) return [`  ${name}: ${lines[0]}`];
  const rest = lines.length > LINES_SHOWN ? [`    and ${lines.length - LINES_SHOWN} more lines`] : [];
  return [`  ${name}:`, ...lines.slice(0, LINES_SHOWN).map((line) => `    | ${line}`), ...rest];
}

/** `safe` masks each line before it is cut. */
export function effectLines(effects: Effect[], safe = (text: string): string => text): string[] {
  const lines = effects.slice(0, EFFECTS_SHOWN).map((effect) => {
    const where = effect.remote ? ` on ${effect.remote}` : '';
    return `  ${String(effect.kind).padEnd(7)} ${printable(truncate(safe(describeEffect(effect) + where), 160))}`;
  });
  return effects.length > EFFECTS_SHOWN ? [...lines, `  and ${effects.length - EFFECTS_SHOWN} more`] : lines;
}

/** The arguments already hold the text of a command that was inspected. */
export function ownEffects(effects: Effect[]): Effect[] {
  return effects.filter((effect) => effect.kind !== 'shell' || !effect.inspected);
}

function describeEffect(effect: Effect): string {
  switch (effect.kind) {
    case 'read':
      return `${describeTarget(effect)} (${effect.exposure})`;
    case 'write':
    case 'delete':
      return describeTarget(effect) + (effect.recursive ? ' and all below it' : '');
    case 'run':
      return [effect.program, ...effect.args].join(' ');
    case 'connect':
      return `${effect.host} (${effect.address}${effect.sendsData ? ', sends data' : ''})`;
    case 'change':
      return `${effect.domain}: ${effect.summary}`;
    case 'secret':
      return `${effect.name} (${effect.exposure})`;
    case 'opaque':
      return effect.reason;
    case 'violation':
      return `${effect.rule} at line ${effect.line} (${effect.action})`;
    default:
      return `${effect.inspected ? '' : '(not inspected) '}${effect.path ?? effect.text.trim()}`;
  }
}
