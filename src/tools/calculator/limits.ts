import { ToolError } from '../tool.ts';

export const CALCULATOR_LIMITS = { chars: 10_000, depth: 200, digits: 1000, steps: 25_000 } as const;

const FIRST_TOO_LARGE = 10n ** BigInt(CALCULATOR_LIMITS.digits);
const MOST_BITS = FIRST_TOO_LARGE.toString(2).length;

const tooLarge = (): ToolError =>
  new ToolError('limit', `A number would have more than ${CALCULATOR_LIMITS.digits} digits.`);

/** Refuses, before it is computed, a result that would have at least this many bits. */
export function expectBits(bits: number): void {
  if (bits > MOST_BITS) throw tooLarge();
}

export function bounded(value: bigint): bigint {
  if (value >= FIRST_TOO_LARGE || value <= -FIRST_TOO_LARGE) throw tooLarge();
  return value;
}

/** Counts an expression's steps. One is about a multiplication of the largest numbers. No clock is read. */
export class Work {
  #left: number = CALCULATOR_LIMITS.steps;

  spend(steps = 1): void {
    this.#left -= steps;
    if (this.#left < 0) throw new ToolError('limit', 'The expression needs too much work. Calculate it in parts.');
  }
}
