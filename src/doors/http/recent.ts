const MOST_ENTRIES = 50_000;

/** Answers that are reused for a short time, counted from when they were asked for. A failure is not kept. */
export class Recent<Value> {
  readonly #lifetimeMs: number;
  readonly #load: (name: string) => Promise<Value>;
  readonly #entries = new Map<string, { value: Promise<Value>; until: number }>();

  constructor(lifetimeMs: number, load: (name: string) => Promise<Value>) {
    this.#lifetimeMs = lifetimeMs;
    this.#load = load;
  }

  isFresh(name: string): boolean {
    return (this.#entries.get(name)?.until ?? 0) > performance.now();
  }

  get(name: string): Promise<Value> {
    const now = performance.now();
    const known = this.#entries.get(name);
    if (known && known.until > now) return known.value;
    if (this.#entries.size >= MOST_ENTRIES) this.#entries.clear();
    const entry = { value: this.#load(name), until: now + this.#lifetimeMs };
    entry.value.catch(() => {
      entry.until = 0;
    });
    this.#entries.set(name, entry);
    return entry.value;
  }

  forget(name: string): void {
    this.#entries.delete(name);
  }
}
