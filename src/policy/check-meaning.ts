import { type Decision, STRICTNESS } from '../core/verdict.ts';
import { expandAlternatives } from '../inspect/glob.ts';
import { BUILTINS, RUN_TEXT } from '../inspect/shell/builtins.ts';
import { canonicalHost, isAddressRange, parseUrl } from '../inspect/urls.ts';
import { checkArguments } from './check-arguments.ts';
import type { PolicyDocument, UserRule } from './document.ts';
import { type KeyPath, type Problem, suggestion } from './problem.ts';
import { BUILT_IN_RULES } from './rules/index.ts';

const CURLY_QUOTE = /^[“”‘’„]/;
const RULES = new Map(BUILT_IN_RULES.map((rule) => [rule.id, rule]));

/** Finds settings that are well formed but could never take effect, and spells out each pattern in the form that is matched. */
export function checkMeaning(document: PolicyDocument): Problem[] {
  const problems: Problem[] = [];
  const rewrite = <K extends string>(
    owner: Partial<Record<K, string[]>> | undefined,
    key: K,
    path: KeyPath,
    read: (pattern: string) => string | Error,
  ): void => {
    if (!owner?.[key]) return;
    owner[key] = owner[key].flatMap((written, index) =>
      (expandAlternatives(written.trim()) ?? [new Error('Too many {…} choices.')]).flatMap((pattern) => {
        const result =
          typeof pattern !== 'string'
            ? pattern
            : CURLY_QUOTE.test(pattern)
              ? new Error('Use straight quotes.')
              : read(pattern);
        if (typeof result === 'string') return result;
        problems.push({ path: [...path, key, index], message: result.message });
        return [];
      }),
    );
  };

  for (const list of ['deny', 'review', 'allow'] as const) {
    rewrite(document.tools, list, ['tools'], readToolGlob);
    rewrite(document.programs, list, ['programs'], (pattern) => readProgram(pattern, list));
    if (list !== 'review') rewrite(document.hosts, list, ['hosts'], readHost);
  }
  rewrite(document, 'secretFiles', [], readPathGlob);
  for (const [index, rule] of (document.rules ?? []).entries()) {
    const path = ['rules', index, 'when'];
    rewrite(rule.when, 'tool', path, readToolGlob);
    rewrite(rule.when, 'program', path, (pattern) => readProgram(pattern, rule.decision));
    rewrite(rule.when, 'host', path, readHost);
    rewrite(rule.when, 'path', path, readPathGlob);
    const message = ruleMistake(rule, document.rules?.slice(0, index) ?? []);
    if (message) problems.push({ path: ['rules', index], message });
  }
  problems.push(...checkArguments(document));
  for (const [id, decision] of Object.entries(document.overrides ?? {})) {
    const rule = RULES.get(id);
    const path = ['overrides', id];
    if (!rule) problems.push({ path, message: `No built-in rule has this id. ${suggestion(id, RULES.keys())}` });
    else if (rule.floor && STRICTNESS[decision] < STRICTNESS[rule.floor])
      problems.push({ path, message: `This rule cannot be more lenient than ${rule.floor}.` });
  }
  return problems;
}

function ruleMistake({ id, when }: UserRule, earlier: UserRule[]): string | undefined {
  if (RULES.has(id)) return `"${id}" is a built-in rule. Set its decision under overrides.`;
  if (earlier.some((rule) => rule.id === id)) return `The id "${id}" is used twice.`;
  if (when.access && !when.path) return '"access" needs a "path".';
  if (when.path && when.host) return 'No effect has both a path and a host. Write two rules.';
  const isEmpty = (value: object): boolean => Object.keys(value).length === 0;
  if (isEmpty(when) || (when.args && isEmpty(when.args)))
    return '"when" needs one of tool, args, program, path and host.';
  const empty = Object.entries(when.args ?? {}).find(
    ([, condition]) => isEmpty(condition) || (condition.not && isEmpty(condition.not)),
  );
  return empty && `The condition on "${empty[0]}" tests nothing.`;
}

function readToolGlob(glob: string): string | Error {
  if (/^\w+\(.*\)$/.test(glob))
    return new Error('Give only the name of the tool. Commands belong under programs, and paths in a rule.');
  return /^\^|\$$|\.\*|\||,/.test(glob.replace(/\w\.\*$/, ''))
    ? new Error('Tool names are globs, one to an item, such as "delete_*".')
    : glob;
}

function readProgram(written: string, decision: Decision): string | Error {
  const pattern = written.replace(/(?<=^|[\s=])(["'])([^\s"']+)\1(?=\s|$)/g, '$2');
  const [name = ''] = pattern.split(/\s/);
  if (/^\S+( [^\s:]+)?:\*$/.test(pattern) && !/^(npm|pnpm|yarn|bun|rake|rails|heroku|make|just|task) /.test(pattern))
    return new Error(`Further arguments need no ":*". Did you mean "${pattern.slice(0, -2)}"?`);
  if (decision !== 'allow' && BUILTINS.has(name) && !RUN_TEXT.has(name))
    return new Error(`"${name}" is part of the shell and runs no program, so this would never match.`);
  return /^$|[|;&]|^\w+\(|^\S*,/.test(pattern)
    ? new Error('Name one program with some of its arguments, such as "git push".')
    : pattern;
}

function readPathGlob(glob: string): string | Error {
  if (glob.includes(', ')) return new Error('Give one path to an item.');
  if (/^(?![A-Za-z]:).*\\([\w.\\]|\*\*)/.test(glob)) return new Error('Separate folders with /.');
  const neverMatches = /(^|\/)\.\.(\/|$)|^!|^\$|^~[^/]|^[A-Za-z]:\\/.test(glob);
  return neverMatches
    ? new Error('A path is absolute, starts with ~/, or is relative to the workspace, with no "..", "!" or variable.')
    : glob === '.'
      ? './**'
      : glob;
}

function readHost(pattern: string): string | Error {
  if (isAddressRange(pattern)) return pattern;
  const bare = pattern.replace(/^\[(.*)\]$/, '$1');
  const isIpv6 = bare.split(':').length > 2;
  const url = parseUrl(`http://${isIpv6 ? `[${bare}]` : bare}`);
  if (url && !/^\.|[/@?#,\s]/.test(bare) && (isIpv6 || !bare.includes(':')))
    return canonicalHost(url.hostname).replaceAll('%2a', '*');
  if (/^[\d.*]+$/.test(bare) && bare.includes('*'))
    return new Error('Write an address range as, for example, "10.0.0.0/8".');
  const host = parseUrl(pattern.includes('://') ? pattern : `http://${pattern}`)?.hostname.replace(/^\./, '*.');
  return new Error(
    `Give a host name, a glob or an address range, with no scheme, port or path.${host ? ` Did you mean "${host}"?` : ''}`,
  );
}
