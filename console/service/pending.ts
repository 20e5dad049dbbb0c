import type { Client } from './client.ts';
import { pause } from './pause.ts';
import type { Approval } from './types.ts';

/** An expiry is no event, so the list is read now and then even while events come. */
const POLL_MS = { withEvents: 15_000, without: 2000 };
const BETWEEN_READS_MS = 150;
const RECONNECT_MS = 1000;
/** The service sends a heartbeat every 15 seconds. */
const SILENCE_MS = 40_000;

/** The requests that wait, kept up to date. It emits `change` after each reading. */
export class Pending extends EventTarget {
  /** The first hundred. Undefined until the first reading. */
  approvals: Approval[] | undefined;
  total = 0;
  /** When they were read, which `secondsLeft` counts from. */
  readAt = 0;
  readonly #client: Client;
  readonly #signal: AbortSignal;
  #stale = new AbortController();

  constructor(client: Client, hasEvents: boolean, signal: AbortSignal) {
    super();
    this.#client = client;
    this.#signal = signal;
    client.addEventListener('up', () => this.refresh(), { signal });
    signal.addEventListener('abort', () => this.refresh());
    this.#keepReading(hasEvents ? POLL_MS.withEvents : POLL_MS.without);
    if (hasEvents) this.#keepListening();
  }

  refresh(): void {
    this.#stale.abort();
  }

  async #keepReading(everyMs: number): Promise<void> {
    while (!this.#signal.aborted) {
      this.#stale = new AbortController();
      const signal = AbortSignal.any([this.#signal, AbortSignal.timeout(SILENCE_MS)]);
      const list = await this.#client
        .get<{ approvals: Approval[]; total: number }>('approvals', {}, signal)
        .catch(() => undefined);
      if (list) {
        Object.assign(this, { approvals: list.approvals, total: list.total, readAt: Date.now() });
        this.dispatchEvent(new Event('change'));
      }
      await pause(BETWEEN_READS_MS, this.#signal);
      await pause(list ? everyMs : POLL_MS.without, this.#stale.signal);
    }
  }

  /** A hidden tab only polls: a browser opens six connections to a host, and six streams would block them all. */
  async #keepListening(): Promise<void> {
    let turn = new AbortController();
    document.addEventListener('visibilitychange', () => turn.abort(), { signal: this.#signal });
    while (!this.#signal.aborted) {
      turn = new AbortController();
      if (!document.hidden) await this.#listen(turn).catch(() => {});
      await pause(RECONNECT_MS, turn.signal);
    }
  }

  /** Any event, the opening `ready` included, only says that the list is worth reading again. So none can be missed. */
  async #listen(turn: AbortController): Promise<void> {
    const signal = AbortSignal.any([this.#signal, turn.signal]);
    const { body } = await this.#client.open('GET', 'events?types=request,review', { signal });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    while (reader) {
      const silence = setTimeout(() => turn.abort(), SILENCE_MS);
      const { done, value } = await reader.read().finally(() => clearTimeout(silence));
      if (value !== ':\n\n') this.refresh();
      if (done) return;
    }
  }
}
