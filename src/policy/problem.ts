import { nearest } from '../core/nearest.ts';

export type KeyPath = PropertyKey[];

/** A mistake in a policy, and the key where it is. */
export interface Problem {
  path: KeyPath;
  message: string;
}

export function suggestion(name: unknown, valid: Iterable<string>): string {
  return `Did you mean "${nearest(typeof name === 'object' ? JSON.stringify(name) : String(name), valid)}"?`;
}
