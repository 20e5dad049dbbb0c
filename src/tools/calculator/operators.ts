import { bounded, expectBits, type Work } from './limits.ts';
import {
  bitLength,
  finite,
  float,
  isNegative,
  magnitude,
  mathError,
  nearestFloat,
  ratioOf,
  type Value,
} from './numbers.ts';

export type Operator = '+' | '-' | '*' | '/' | '//' | '%' | '**';

/** Up to here a float's whole power is computed exactly and rounded once, which `Math.pow` does not promise. */
const EXACT_POWER_BITS = 60_000;
const BITS_PER_STEP = 500;

export function operate(operator: Operator, left: Value, right: Value, work: Work): Value {
  work.spend();
  if (operator === '**') return power(left, right, work);
  if (['/', '//', '%'].includes(operator) && Number(right) === 0) throw mathError('Division by zero.');
  return typeof left === 'bigint' && typeof right === 'bigint'
    ? onIntegers(operator, left, right)
    : finite(onFloats(operator, float(left), float(right)));
}

export function multiply(left: bigint, right: bigint): bigint {
  expectBits(bitLength(left) + bitLength(right) - 1);
  return bounded(left * right);
}

/** The remainder takes the sign of the divisor. */
export function modulo(left: bigint, right: bigint): bigint {
  const rest = left % right;
  return rest !== 0n && rest < 0n !== right < 0n ? rest + right : rest;
}

function onIntegers(operator: Exclude<Operator, '**'>, left: bigint, right: bigint): Value {
  switch (operator) {
    case '+':
      return bounded(left + right);
    case '-':
      return bounded(left - right);
    case '*':
      return multiply(left, right);
    case '/':
      return nearestFloat([left, right]);
    case '//':
      return (left - modulo(left, right)) / right;
    case '%':
      return modulo(left, right);
  }
}

function onFloats(operator: Exclude<Operator, '**'>, left: number, right: number): number {
  if (operator === '+') return left + right;
  if (operator === '-') return left - right;
  if (operator === '*') return left * right;
  if (operator === '/') return left / right;
  const rest = left % right;
  const overshot = rest !== 0 && rest < 0 !== right < 0;
  if (operator === '%') return overshot ? rest + right : rest || (right < 0 ? -0 : 0);
  // This is a whole number but for rounding.
  const quotient = (left - rest) / right - (overshot ? 1 : 0);
  const floor = Math.floor(quotient);
  if (quotient === 0) return isNegative(left / right) ? -0 : 0;
  return quotient - floor > 0.5 ? floor + 1 : floor;
}

function power(base: Value, exponent: Value, work: Work): Value {
  if (typeof base !== 'bigint' || typeof exponent !== 'bigint' || exponent < 0n)
    return floatPower(float(base), float(exponent), work);
  if (magnitude(base) <= 1n) return base ** (exponent > 2n ? 2n - (exponent % 2n) : exponent);
  const size = Number(magnitude(base));
  expectBits(Math.floor((Number.isFinite(size) ? Math.log2(size) : bitLength(base) - 1) * Number(exponent)));
  return bounded(base ** exponent);
}

function floatPower(base: number, exponent: number, work: Work): number {
  if (base === 0 && exponent < 0) throw mathError('Division by zero.');
  if (base > 0 && exponent === 0.5) return Math.sqrt(base);
  const [top, bottom] = ratioOf(base);
  const bits = Math.max(bitLength(top), bitLength(bottom)) * Math.abs(exponent);
  if (base === 0 || !Number.isInteger(exponent) || bits > EXACT_POWER_BITS) return finite(base ** exponent);
  work.spend(bits / BITS_PER_STEP);
  const times = BigInt(Math.abs(exponent));
  return nearestFloat(exponent < 0 ? [bottom ** times, top ** times] : [top ** times, bottom ** times]);
}
