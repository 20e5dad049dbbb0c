/** Lets work with the same key run one piece at a time, in the order asked. */
export class Turns {
  readonly #last = new Map<string, Promise<unknown>>();

  /** If `signal` aborts during the wait, this rejects at once and the work is never done. */
  take<T>(key: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = (): void => reject(signal?.reason);
      signal?.addEventListener('abort', leave, { once: true });
      const turn = (this.#last.get(key) ?? Promise.resolve())
        .then(() => {
          signal?.removeEventListener('abort', leave);
          signal?.throwIfAborted();
          return work();
        })
        .then(resolve, reject)
        .finally(() => this.#last.get(key) === turn && this.#last.delete(key));
      this.#last.set(key, turn);
    });
  }
}
