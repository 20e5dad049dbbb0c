/** Turns pushes into something that one reader can iterate. */
export class Queue<Item> implements AsyncIterable<Item> {
  #items: Item[] = [];
  #ending: { error?: unknown } | undefined;
  #wake = (): void => {};

  push(item: Item): void {
    if (!this.#ending) this.#items.push(item);
    this.#wake();
  }

  /** With an error, the reader gets that after the last item. */
  end(ending: { error?: unknown } = {}): void {
    this.#ending ??= ending;
    this.#wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    while (this.#items.length > 0 || !this.#ending) {
      if (this.#items.length > 0) yield* this.#items.splice(0);
      else
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
    }
    if ('error' in this.#ending) throw this.#ending.error;
  }
}
