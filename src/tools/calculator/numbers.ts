/** Python's two kinds of number, and exact ways between them. */
import { ToolError } from '../tool.ts';

export type Value = bigint | number;
export type Ratio = [numerator: bigint, denominator: bigint];

export const mathError = (message: string): ToolError => new ToolError('math', message);
export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
export const isNegative = (value: number): boolean => value < 0 || Object.is(value, -0);

export function bitLength(value: bigint): number {
  const hex = magnitude(value).toString(16);
  return hex.length * 4 - (Math.clz32(Number.parseInt(hex.charAt(0), 16)) - 28);
}

export function finite(value: number): number {
  if (Number.isNaN(value)) throw mathError('The result is not a real number.');
  if (!Number.isFinite(value)) throw mathError('A number is too large for floating point.');
  return value;
}

export const float = (value: Value): number => finite(Number(value));

export function ratioOf(value: Value): Ratio {
  let [scaled, shift] = [value, 0n];
  while (typeof scaled === 'number' && !Number.isInteger(scaled)) [scaled, shift] = [scaled * 2, shift + 1n];
  return [BigInt(scaled), 1n << shift];
}

/** The nearest integer, with ties to the even one. The denominator is positive. */
export function roundRatio([numerator, denominator]: Ratio): bigint {
  const size = magnitude(numerator);
  const [whole, twiceRest] = [size / denominator, 2n * (size % denominator)];
  const rounded = twiceRest > denominator || (twiceRest === denominator && whole % 2n === 1n) ? whole + 1n : whole;
  return numerator < 0n ? -rounded : rounded;
}

/** The nearest float, rounded once, however large the two parts are. */
export function nearestFloat([numerator, denominator]: Ratio): number {
  const [top, bottom] = [magnitude(numerator), magnitude(denominator)];
  const over = (power: number): Ratio => (power < 0 ? [top << BigInt(-power), bottom] : [top, bottom << BigInt(power)]);
  const guess = bitLength(top) - bitLength(bottom);
  const [high, low] = over(guess);
  const lastPlace = Math.max(guess - (high >= low ? 52 : 53), -1074);
  const size = finite(Number(roundRatio(over(lastPlace))) * 2 ** lastPlace);
  return numerator < 0n === denominator < 0n ? size : -size;
}

/** As Python's `repr` writes it. */
export function format(value: Value): string {
  if (typeof value === 'bigint') return String(value);
  const [digits, power] = value.toExponential().split('e');
  const exponent = Number(power);
  if (exponent < -4 || exponent >= 16)
    return `${digits}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
  return Object.is(value, -0) ? '-0.0' : `${value}${Number.isInteger(value) ? '.0' : ''}`;
}
