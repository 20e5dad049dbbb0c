import { SallyportError } from '../../core/errors.ts';
import { Masker } from '../../inspect/text/mask.ts';

/** Why the gate itself failed, in words that are safe to show. */
export function describeFailure(error: unknown): string {
  return error instanceof SallyportError
    ? new Masker(process.env).text(error.message)
    : `an internal ${error instanceof Error ? error.name : 'error'}`;
}
