import type * as z from 'zod/mini';
import { isRecord } from '../core/text.ts';
import type { PolicyDocument } from './document.ts';
import { type KeyPath, type Problem, suggestion } from './problem.ts';
import { policySchema } from './schema.ts';

type Schema = z.core.$ZodTypes;

const plain = (name: unknown): string => String(name).toLowerCase().replace(/[-_ ]/g, '');

/** Reads data as a policy, or says what is wrong with its shape. */
export function checkShape(data: unknown): PolicyDocument | Problem[] {
  if (!isRecord(data)) return [{ path: [], message: 'A policy is a mapping that starts with "version: 1".' }];
  const problems: Problem[] = [];
  const tidied = tidy(data, policySchema, [], problems);
  if (isRecord(tidied) && typeof tidied.version === 'number' && tidied.version > 1) {
    return [
      { path: ['version'], message: `Version ${tidied.version} needs a newer Sallyport; this one reads version 1.` },
    ];
  }
  const result = policySchema.safeParse(tidied);
  const reported = new Set(problems.map(({ path }) => path.join('.')));
  for (const issue of result.error?.issues ?? []) {
    const explained = [...reported].some((path) => path.startsWith(issue.path.join('.')));
    if (!explained) problems.push({ path: issue.path, message: explain(issue) });
  }
  return problems.length > 0 ? problems : (result.data as PolicyDocument);
}

/**
 * Forgives what has only one reading: letter case, an empty section, a quoted number, one item where a list belongs.
 * Names that are wrong in any other way become problems.
 */
function tidy(value: unknown, schema: z.core.$ZodType, path: KeyPath, problems: Problem[]): unknown {
  const { def } = (schema as Schema)._zod;
  switch (def.type) {
    case 'optional':
      return value === undefined || (value === null && path.at(-1) !== 'equals')
        ? undefined
        : tidy(value, def.innerType, path, problems);
    case 'array':
      return (Array.isArray(value) ? value : [value]).map((item, index) =>
        tidy(item, def.element, [...path, index], problems),
      );
    case 'literal':
    case 'number':
      return typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
    case 'enum': {
      const choices = Object.keys(def.entries);
      const choice = choices.find((name) => plain(name) === plain(value));
      if (!choice && value !== undefined)
        problems.push({
          path,
          message: `${JSON.stringify(value)} is not one of ${choices.join(', ')}. ${suggestion(value, choices)}`,
        });
      return choice ?? value;
    }
    case 'union': {
      const fitting = def.options.find((option) => option._zod.def.type === (isRecord(value) ? 'object' : 'enum'));
      return fitting ? tidy(value, fitting, path, problems) : value;
    }
    case 'record':
      return isRecord(value)
        ? Object.fromEntries(
            Object.entries(value).map(([key, item]) => [key, tidy(item, def.valueType, [...path, key], problems)]),
          )
        : value;
    case 'object':
      return isRecord(value) ? tidyObject(value, def.shape, path, problems) : value;
    default:
      return value;
  }
}

function tidyObject(
  value: Record<string, unknown>,
  shape: z.core.$ZodShape,
  path: KeyPath,
  problems: Problem[],
): unknown {
  const tidied: Record<string, unknown> = {};
  for (const [written, item] of Object.entries(value)) {
    const [key, schema] = Object.entries(shape).find(([name]) => plain(name) === plain(written)) ?? [];
    if (!key || !schema)
      problems.push({ path: [...path, written], message: `Unknown key. ${suggestion(written, Object.keys(shape))}` });
    else if (key in tidied) problems.push({ path: [...path, written], message: `"${key}" is given twice.` });
    else {
      const result = tidy(item, schema, [...path, written], problems);
      if (result !== undefined) tidied[key] = result;
    }
  }
  return tidied;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

function explain(issue: z.core.$ZodIssue): string {
  if (issue.code === 'invalid_type') return `Expected ${TYPE_NAMES[issue.expected] ?? issue.expected} here.`;
  if (issue.code === 'invalid_value') return `Expected ${issue.values.join(', ')} here.`;
  if (issue.code === 'too_small')
    return issue.origin === 'number' ? `Must be at least ${issue.minimum}.` : 'Must not be empty.';
  if (issue.code === 'too_big')
    return `Must be at most ${issue.maximum}${issue.origin === 'string' ? ' characters' : ''}.`;
  return 'This value is not valid here.';
}
