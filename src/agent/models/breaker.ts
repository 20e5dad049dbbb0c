const FAILURES = 3;
const REST_MS = 30_000;

/** Gives a failing model a rest, and then one request in each period until it answers. */
export class Breaker {
  #failures = 0;
  #restsUntil = 0;

  /** A yes after a rest is the probe, so other callers are kept away while it is out. */
  admits(): boolean {
    if (this.#failures < FAILURES) return true;
    if (Date.now() < this.#restsUntil) return false;
    this.#restsUntil = Date.now() + REST_MS;
    return true;
  }

  succeeded(): void {
    this.#failures = 0;
  }

  failed(): void {
    this.#failures++;
    this.#restsUntil = Date.now() + REST_MS;
  }
}
