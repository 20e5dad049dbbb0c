import { isOutage, messageOf } from '../service/client.ts';
import type { Context } from '../views/view.ts';
import { type Child, fill, h } from './dom.ts';
import { empty } from './parts.ts';

type Loader = (signal: AbortSignal) => Promise<Child>;

/** A part of a view that comes from the service. The last load wins, and one that met an outage is tried again. */
export class Region {
  readonly element = h('div.region');
  readonly #context: Context;
  #loader: Loader | undefined;
  #loading = new AbortController();
  #metOutage = false;

  constructor(context: Context) {
    this.#context = context;
    context.client.addEventListener('up', () => this.#metOutage && this.reload(), { signal: context.signal });
  }

  load(loader: Loader): Promise<void> {
    this.#loader = loader;
    return this.reload();
  }

  async reload(): Promise<void> {
    if (!this.#loader) return;
    this.#loading.abort();
    this.#loading = new AbortController();
    const signal = AbortSignal.any([this.#context.signal, this.#loading.signal]);
    this.element.ariaBusy = 'true';
    this.#metOutage = false;
    const content = await this.#loader(signal).catch((error) => {
      this.#metOutage ||= isOutage(error);
      const retry = h('button', { type: 'button', onclick: () => this.reload() }, 'Try again');
      return h('div.card', { role: 'alert' }, empty('alert', 'That did not work', messageOf(error), retry));
    });
    if (signal.aborted) return;
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, content);
    this.element.ariaBusy = null;
    if (!hadFocus) return;
    this.element.tabIndex = -1;
    this.element.focus({ preventScroll: true });
  }
}
