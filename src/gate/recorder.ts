import { SallyportError } from '../core/errors.ts';
import { printable } from '../core/text.ts';
import type { Masker } from '../inspect/text/mask.ts';
import type { Claim } from '../store/approvals.ts';
import type { Retention, Store } from '../store/store.ts';
import type { Observer } from './api.ts';
import type { Judgement } from './judgement.ts';

type EventOf<Name extends keyof Observer> = Parameters<NonNullable<Observer[Name]>>[0];

interface RecorderParts {
  openStore(): Promise<Store>;
  retention: Retention;
  observers: Observer[] | undefined;
  masker: Masker;
}

/** Where a gate's doings go: its store, which opens on first use, and its observers. */
export class Recorder {
  readonly #parts: RecorderParts;
  #store: Promise<Store> | undefined;
  #closed = false;

  constructor(parts: RecorderParts) {
    this.#parts = parts;
  }

  get isOpen(): boolean {
    return this.#store !== undefined;
  }

  store(): Promise<Store> {
    if (this.#closed) return Promise.reject(new SallyportError('usage', 'The gate is closed.'));
    this.#store ??= this.#parts.openStore().then(
      (store) => {
        store.retain(this.#parts.retention);
        return store;
      },
      (error) => {
        this.#store = undefined;
        throw error;
      },
    );
    return this.#store;
  }

  /** Tells each observer, with its own copy of the event. The event is built only if someone listens. */
  tell<Name extends keyof Observer>(name: Name, build: () => EventOf<Name>): void {
    for (const observer of this.#parts.observers ?? []) {
      try {
        const listener = observer[name] as ((event: EventOf<Name>) => unknown) | undefined;
        if (listener) Promise.resolve(listener.call(observer, build())).catch(() => {});
      } catch {
        // An observer only watches, so its failure is its own.
      }
    }
  }

  tellClaim({ state, approval: { id: approvalId, reason } }: Claim, shown: Judgement): void {
    if (state === 'raised') this.tell('onReviewRequested', () => ({ ...shown.event(shown.verdict), approvalId }));
    if (state !== 'claimed' && state !== 'rejected') return;
    const answer = { approved: state === 'claimed', ...(reason && { reason }) };
    this.tell('onReviewAnswered', () => ({ call: shown.event(shown.verdict).call, approvalId, ...answer }));
  }

  notice(message: string): void {
    this.tell('onNotice', () => ({ message: printable(this.#parts.masker.text(message)) }));
  }

  async close(): Promise<void> {
    const store = this.#store;
    this.#closed = true;
    this.#store = undefined;
    await (await store?.catch(() => undefined))?.close();
  }
}
