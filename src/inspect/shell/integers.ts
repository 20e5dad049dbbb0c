import type { Frame } from './scope.ts';
import type { ArithmeticExpression } from './syntax.ts';
import { lookUp } from './variables.ts';

const OPERATORS = new Map<string, (a: number, b: number) => number | boolean>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['==', (a, b) => a === b],
  ['!=', (a, b) => a !== b],
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
  ['&&', (a, b) => a !== 0 && b !== 0],
  ['||', (a, b) => a !== 0 || b !== 0],
]);

/** The value of arithmetic that assigns nothing and uses only known, small, decimal numbers. */
export function integerValue(node: ArithmeticExpression | undefined, frame: Frame): number | undefined {
  switch (node?.type) {
    case 'ArithmeticWord': {
      const name = /^(?:\$\{?([\w#]+)\}?|([A-Za-z_]\w*))$/.exec(node.value)?.findLast(Boolean);
      const text = name === undefined ? node.value : lookUp(name, frame)[0] || '0';
      return /^(0|-?[1-9]\d{0,8})$/.test(text) ? Number(text) : undefined;
    }
    case 'ArithmeticGroup':
      return integerValue(node.expression, frame);
    case 'ArithmeticUnary': {
      const value = node.operator === '!' ? integerValue(node.operand, frame) : undefined;
      return value === undefined ? undefined : Number(value === 0);
    }
    case 'ArithmeticBinary': {
      const [left, right] = [integerValue(node.left, frame), integerValue(node.right, frame)];
      const result =
        left === undefined || right === undefined ? undefined : OPERATORS.get(node.operator)?.(left, right);
      return Number.isSafeInteger(Number(result)) ? Number(result) : undefined;
    }
    default:
      return undefined;
  }
}
