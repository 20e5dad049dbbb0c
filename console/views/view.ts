import type { Address } from '../address.ts';
import type { Pending } from '../service/pending.ts';
import type { Session } from '../service/session.ts';

export interface Context extends Session {
  pending: Pending;
  /** Aborts when the view closes. */
  signal: AbortSignal;
}

export interface View {
  element: HTMLElement;
  /** Called when it opens, and whenever its address changes. A list resolves once it has loaded. */
  show?(address: Address): void | Promise<void>;
}
