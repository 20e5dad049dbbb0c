const LARGEST_BATCH = 256;

interface Waiter<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Handles together the items that arrive in one turn of the event loop, or while the batch before is under way. */
export class Batcher<Item, Result> {
  readonly #handle: (items: Item[]) => Promise<Result[]>;
  readonly #waiting: Waiter<Item, Result>[] = [];
  #draining: Promise<void> | undefined;

  constructor(handle: (items: Item[]) => Promise<Result[]>) {
    this.#handle = handle;
  }

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async settled(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn();
      const batch = this.#waiting.splice(0, LARGEST_BATCH);
      try {
        const results = await this.#handle(batch.map(({ item }) => item));
        for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
      } catch (error) {
        // Those behind it fail too, or each batch would wait out its own timeout in turn.
        for (const { reject } of [...batch, ...this.#waiting.splice(0)]) reject(error);
      }
    }
    this.#draining = undefined;
  }
}

/** Taken at load, so that a user's test with fake timers does not stop the gate. */
const { setImmediate: immediately } = globalThis;
export const nextTurn = (): Promise<void> => new Promise((resolve) => immediately(resolve));
