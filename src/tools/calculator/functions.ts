import { bounded, CALCULATOR_LIMITS, type Work } from './limits.ts';
import {
  bitLength,
  finite,
  float,
  isNegative,
  magnitude,
  mathError,
  nearestFloat,
  ratioOf,
  roundRatio,
  type Value,
} from './numbers.ts';
import { modulo, multiply, operate } from './operators.ts';

export interface MathFunction {
  /** The least and the most arguments. */
  takes: [number, number];
  apply(args: [Value, ...Value[]], work: Work): Value;
}

export const CONSTANTS = new Map([
  ['pi', Math.PI],
  ['e', Math.E],
  ['tau', 2 * Math.PI],
]);

const MANY = Number.POSITIVE_INFINITY;

const onFloats = (compute: (...args: number[]) => number, least = 1, most = least): MathFunction => ({
  takes: [least, most],
  apply: (args) => finite(compute(...args.map(float))),
});
const toInteger = (round: (value: number) => number): MathFunction => ({
  takes: [1, 1],
  apply: ([value]) => (typeof value === 'bigint' ? value : BigInt(round(value))),
});
const logarithm = (compute: (value: number) => number): MathFunction => ({
  takes: [1, 1],
  apply: ([value]) => logOf(value, compute),
});
const extreme = (beats: (value: Value, best: Value) => boolean): MathFunction => ({
  takes: [2, MANY],
  apply: (args) => args.reduce((best, value) => (beats(value, best) ? value : best)),
});

function integer(value: Value): bigint {
  if (typeof value === 'bigint') return value;
  throw mathError('This function takes integers, written with no decimal point.');
}

function natural(value: Value): bigint {
  if (value < 0) throw mathError('This function takes no negative number.');
  return integer(value);
}

function logOf(value: Value, log: (value: number) => number): number {
  if (value <= 0) throw mathError('A logarithm needs a number above zero.');
  if (Number.isFinite(Number(value))) return log(Number(value));
  const bits = bitLength(BigInt(value));
  return log(nearestFloat([BigInt(value), 1n << BigInt(bits)])) + log(2) * bits;
}

function round([value, places]: [Value, ...Value[]]): Value {
  const [top, bottom] = ratioOf(value);
  if (places === undefined) return roundRatio([top, bottom]);
  if (typeof value === 'bigint' ? integer(places) >= 0n : integer(places) > CALCULATOR_LIMITS.digits) return value;
  const scale = 10n ** BigInt(Math.min(Math.abs(Number(places)), CALCULATOR_LIMITS.digits + 1));
  const [up, down] = places < 0 ? [1n, scale] : [scale, 1n];
  const rounded = roundRatio([top * up, bottom * down]) * down;
  if (typeof value === 'bigint') return bounded(rounded);
  return nearestFloat([rounded, up]) || (isNegative(value) ? -0 : 0);
}

function gcd(first: bigint, second: bigint, work: Work): bigint {
  let [a, b] = [magnitude(first), magnitude(second)];
  for (; b > 0n; [a, b] = [b, a % b]) work.spend();
  return a;
}

/** The ways to take `k` of `n` things. The product only grows, so the bound on digits soon ends a long loop. */
function selections(n: bigint, k: bigint, inOrder: boolean, work: Work): bigint {
  if (k > n) return 0n;
  let ways = 1n;
  for (let taken = 0n; taken < (inOrder || k < n - k ? k : n - k); taken++) {
    work.spend();
    const common = inOrder ? 1n : gcd(ways, taken + 1n, work);
    ways = multiply(ways / common, inOrder ? n - taken : (n - taken) / ((taken + 1n) / common));
  }
  return ways;
}

function integerRoot(value: bigint, work: Work): bigint {
  let root = 1n << BigInt(Math.ceil(bitLength(value) / 2));
  for (; root * root > value; root = (root + value / root) / 2n) work.spend(2);
  return root;
}

function modularPower(base: bigint, exponent: bigint, modulus: bigint, work: Work): bigint {
  if (modulus === 0n) throw mathError('Division by zero.');
  work.spend(2 * bitLength(exponent));
  let result = 1n;
  for (const bit of exponent.toString(2)) {
    result = modulo(result * result, modulus);
    if (bit === '1') result = modulo(result * base, modulus);
  }
  return result;
}

const LIKE_MATH = 'sqrt cbrt exp expm1 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh'.split(' ');

export const FUNCTIONS = new Map<string, MathFunction>(
  Object.entries<MathFunction>({
    ...Object.fromEntries(LIKE_MATH.map((name) => [name, onFloats(Math[name as 'sqrt'])])),
    atan2: onFloats(Math.atan2, 2),
    hypot: onFloats(Math.hypot, 1, MANY),
    degrees: onFloats((angle) => angle * (180 / Math.PI)),
    radians: onFloats((angle) => angle * (Math.PI / 180)),
    fabs: onFloats(Math.abs),
    fmod: onFloats((left, right) => left % right, 2),
    float: onFloats((value) => value),
    floor: toInteger(Math.floor),
    ceil: toInteger(Math.ceil),
    trunc: toInteger(Math.trunc),
    int: toInteger(Math.trunc),
    log2: logarithm(Math.log2),
    log10: logarithm(Math.log10),
    log: {
      takes: [1, 2],
      apply: ([value, base], work) =>
        operate('/', logOf(value, Math.log), base === undefined ? 1 : logOf(base, Math.log), work),
    },
    abs: { takes: [1, 1], apply: ([value]) => (typeof value === 'bigint' ? magnitude(value) : Math.abs(value)) },
    round: { takes: [1, 2], apply: round },
    min: extreme((value, best) => value < best),
    max: extreme((value, best) => value > best),
    pow: {
      takes: [2, 3],
      apply: ([base, exponent = 1n, modulus], work) =>
        modulus === undefined
          ? operate('**', base, exponent, work)
          : modularPower(integer(base), natural(exponent), integer(modulus), work),
    },
    isqrt: { takes: [1, 1], apply: ([value], work) => integerRoot(natural(value), work) },
    factorial: { takes: [1, 1], apply: ([n], work) => selections(natural(n), natural(n), true, work) },
    perm: { takes: [1, 2], apply: ([n, k = n], work) => selections(natural(n), natural(k), true, work) },
    comb: { takes: [2, 2], apply: ([n, k = n], work) => selections(natural(n), natural(k), false, work) },
    gcd: { takes: [1, MANY], apply: (args, work) => args.map(integer).reduce((a, b) => gcd(a, b, work), 0n) },
    lcm: {
      takes: [1, MANY],
      apply: (args, work) =>
        args.map(integer).reduce((a, b) => multiply(a / (gcd(a, b, work) || 1n), magnitude(b)), 1n),
    },
  }),
);
