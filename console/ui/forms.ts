import { messageOf } from '../service/client.ts';
import { type Child, fill, h } from './dom.ts';
import { notice } from './parts.ts';

let fields = 0;

export function field(label: string, control: HTMLElement): HTMLElement {
  control.id = `field-${++fields}`;
  return h('div.field', h('label', { for: control.id }, label), control);
}

export const input = (name: string, more: Record<string, string | number | boolean> = {}): HTMLInputElement =>
  h('input', { name, autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', ...more });

export const select = (name: string, options: Record<string, string>): HTMLSelectElement =>
  h(
    'select',
    { name },
    Object.entries(options).map(([value, label]) => h('option', { value }, label)),
  );

export function form(name: string, submit: () => unknown, ...children: Child[]): HTMLFormElement {
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    submit();
  };
  return h(`form.${name}`, { onsubmit }, children);
}

/** Where a failed action is told. `attempt` does nothing while an earlier one is under way. */
export function failureSlot(): { element: HTMLElement; attempt(action: () => Promise<unknown>): Promise<void> } {
  const element = h('div.failure');
  let isBusy = false;
  async function attempt(action: () => Promise<unknown>): Promise<void> {
    if (isBusy) return;
    isBusy = true;
    fill(element);
    await action().catch((error) => fill(element, notice('deny', messageOf(error))));
    isBusy = false;
  }
  return { element, attempt };
}
