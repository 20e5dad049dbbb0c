/** Which arguments of a call a suggested rule must pin. */
import { isRecord, wordsInName } from '../../core/text.ts';
import { holdsMask } from '../../inspect/text/masks.ts';
import type { ArgumentCondition, Scalar } from '../../policy/document.ts';

/** An argument with such a word in its name says what is done, or to what. */
const STEERING_WORD =
  /^(command|cmd|argv|args|sql|statement|script|code|expression|path|file|filename|dir|directory|folder|ur[il]|host|endpoint|to|cc|bcc|recipient|receiver|payee|beneficiary|iban|wallet|phone|address|addresses|email|channel|destination|target|env|environment|stage|cluster|namespace|database|db|table|bucket|repo|repository|owner|branch|account|role|permission|action|operation|op|method|mode)s?$/;
const SQL_START = /^[\s(]*(select|with|insert|update|delete|merge|create|alter|drop|truncate|grant|mutation)\b/i;
const COMMAND_WORD = /^(command|cmd|argv|arg|argument|flag|option)s?$/;
const AMOUNT_WORD = /^(amount|price|total|cost|sum|value|quantity|qty|count|limit)$/;
const LONGEST_PINNED_TEXT = 200;

/** Each argument's values by its dotted name, as a rule's condition reads them. */
export type Leaves = Map<string, Scalar[]>;

export function leavesOf(args: Record<string, unknown>): Leaves {
  const leaves: Leaves = new Map();
  const walk = (value: unknown, name: string): void => {
    if (Array.isArray(value)) for (const item of value) walk(item, name);
    else if (isRecord(value)) for (const [key, item] of Object.entries(value)) walk(item, `${name}.${key}`);
    else if (value !== undefined) leaves.get(name)?.push(value as Scalar) ?? leaves.set(name, [value as Scalar]);
  };
  for (const [name, value] of Object.entries(args)) walk(value, name);
  return leaves;
}

export function isSteering(name: string, values: Scalar[]): boolean {
  return (
    wordsInName(name).some((word) => STEERING_WORD.test(word)) ||
    values.some((value) => typeof value === 'boolean' || SQL_START.test(String(value)))
  );
}

/** A condition tests each item of a list alone, so it cannot keep `--dry-run` beside `delete`. */
export function isCommandList(name: string, values: Scalar[]): boolean {
  return new Set(values).size > 1 && COMMAND_WORD.test(wordsInName(name).at(-1) ?? '');
}

export function exactly(values: Scalar[]): ArgumentCondition {
  const distinct = [...new Set(values)];
  return distinct.length === 1 ? { equals: distinct[0] ?? null } : { oneOf: distinct };
}

/** The tightest condition that an argument met in every call, if one is worth stating. */
export function commonCondition(name: string, calls: Leaves[]): ArgumentCondition | undefined {
  const given = calls.map((leaves) => leaves.get(name));
  if (given.includes(undefined)) return undefined;
  const values = given.flat() as Scalar[];
  const isFit = (value: Scalar): boolean => String(value).length <= LONGEST_PINNED_TEXT && !holdsMask(String(value));
  if (new Set(given.map((some) => JSON.stringify(some))).size === 1)
    return values.every(isFit) ? exactly(values) : undefined;
  const isId = /^(ids?|number|no|key|page)$/.test(wordsInName(name).at(-1) ?? '');
  // Money is often sent as text, but so are postcodes.
  const isAmount = wordsInName(name).some((word) => AMOUNT_WORD.test(word));
  const isNumber = (value: Scalar): boolean =>
    typeof value === 'number' || (isAmount && /^-?\d+(\.\d+)?$/.test(String(value)));
  if (isId || !values.every(isNumber)) return undefined;
  const least = values.map(Number).reduce((a, b) => Math.min(a, b));
  const most = values.map(Number).reduce((a, b) => Math.max(a, b));
  // `above` and `below` leave the bounds out, and the largest approved amount must pass.
  return { not: { above: most }, above: least > 0 ? 0 : least - 1 };
}
