import { ToolError } from '../tool.ts';
import { CALCULATOR_LIMITS, Work } from './limits.ts';
import { format, type Value } from './numbers.ts';
import { operate } from './operators.ts';
import { type Expression, parse } from './parse.ts';

/**
 * Evaluates arithmetic as Python does, with exact integers of up to 1,000 digits. Anything else throws a `ToolError`.
 *
 * @example
 * calculate('-2**2 + 7 // 2'); // '-1'
 */
export function calculate(expression: string): string {
  if (typeof expression !== 'string') throw new ToolError('argument', 'The expression must be text.');
  if (expression.length > CALCULATOR_LIMITS.chars)
    throw new ToolError('limit', `The expression is longer than ${CALCULATOR_LIMITS.chars} characters.`);
  return format(evaluate(parse(expression), new Work()));
}

function evaluate(node: Expression, work: Work): Value {
  switch (node.kind) {
    case 'number':
      return node.value;
    case 'negation':
      return -evaluate(node.operand, work);
    case 'operations':
      return node.rest.reduce(
        (left, [operator, right]) => operate(operator, left, evaluate(right, work), work),
        evaluate(node.first, work),
      );
    case 'call':
      work.spend(node.args.length);
      return node.callee.apply(node.args.map((arg) => evaluate(arg, work)) as [Value, ...Value[]], work);
  }
}
