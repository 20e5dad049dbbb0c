import { matchesWildcard } from '../inspect/glob.ts';
import { valuesAt } from './bind.ts';
import type { ArgumentCondition, Scalar, ValueTests } from './document.ts';
import type { Matching } from './name-matching.ts';

type RegexTest = (pattern: string, text: string) => boolean;

/**
 * Whether an argument meets a condition. Doubt counts against the call: a rule that stops calls matches if any item of
 * a list does or a value has the wrong type, and a rule that allows needs every item to match beyond doubt.
 */
export function meetsCondition(
  args: Record<string, unknown>,
  name: string,
  condition: ArgumentCondition,
  matching: Matching,
  testRegex: RegexTest,
): boolean {
  const found = valuesAt(args, name);
  const values = found.flat();
  const { exists, not, ...tests } = condition;
  if (exists !== undefined && exists !== found.length > 0) return false;
  if (Object.keys(tests).length === 0 && !not) return true;
  if (values.length === 0) return matching === 'loose' && Object.keys(tests).length === 0;
  const loose = matching === 'loose';
  const meets = (value: unknown): boolean =>
    passes(value, tests, loose, testRegex) && !(not && passes(value, not, !loose, testRegex));
  return loose ? values.some(meets) : values.every(meets);
}

function passes(value: unknown, tests: ValueTests, inDoubt: boolean, testRegex: RegexTest): boolean {
  if (typeof value === 'object' && value !== null) return inDoubt;
  const text = String(value);
  const fold = (some: string): string => (inDoubt ? some.trim().toLowerCase() : some);
  const equals = (expected: Scalar): boolean =>
    value === expected || (inDoubt && fold(text) === fold(String(expected)));
  const number = typeof value === 'number' || /^\s*-?\d+(\.\d+)?\s*$/.test(text) ? Number(value) : Number.NaN;
  const compares = (holds: boolean): boolean => (Number.isNaN(number) ? inDoubt : holds);
  return (
    (tests.equals === undefined || equals(tests.equals)) &&
    (tests.oneOf === undefined || tests.oneOf.some(equals)) &&
    (tests.glob === undefined || matchesWildcard(fold(tests.glob), fold(text))) &&
    (tests.matches === undefined || testRegex(tests.matches, text)) &&
    (tests.above === undefined || compares(number > tests.above)) &&
    (tests.below === undefined || compares(number < tests.below))
  );
}
