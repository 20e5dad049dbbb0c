import { h } from './ui/dom.ts';

const focus = (within: ParentNode | null | undefined, selector: string): void =>
  within?.querySelector<HTMLElement>(selector)?.focus();

const currentItem = (): HTMLElement | null | undefined => document.activeElement?.closest<HTMLElement>('[data-item]');

function move(step: 1 | -1): void {
  const items = [...document.querySelectorAll<HTMLElement>('[data-item]')];
  const from = document.activeElement ?? document.body;
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = items.filter((item) => item !== currentItem() && from.compareDocumentPosition(item) & side);
  ahead.at(step > 0 ? 0 : -1)?.focus();
}

/** A key only moves the focus, so that a stray one cannot answer a request. */
const SHORTCUTS: [key: string, does: string, act: () => void][] = [
  ['j', 'Next request, call or run', () => move(1)],
  ['k', 'The one before', () => move(-1)],
  ['a', 'Go to Approve; Enter then approves', () => focus(currentItem(), '[data-approve]')],
  ['r', 'Go to the reason; Enter then rejects', () => focus(currentItem(), '[name=reason]')],
  ['/', 'Go to the filters, or the playground’s text', () => focus(document, '[data-search]')],
  ['n', 'Go to the navigation', () => focus(document, 'nav a')],
  ['?', 'Show these shortcuts', () => document.querySelector('dialog')?.showModal()],
];

/** Listens for the shortcuts, and returns the dialog that lists them. */
export function shortcuts(signal: AbortSignal): HTMLDialogElement {
  const onKey = (event: KeyboardEvent): void => {
    const isTyping = event.target instanceof Element && event.target.matches('input, textarea, select');
    const act = SHORTCUTS.find(([key]) => key === event.key)?.[2];
    if (!act || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  };
  addEventListener('keydown', onKey, { signal });
  const dialog: HTMLDialogElement = h(
    'dialog.card',
    { 'aria-label': 'Keyboard shortcuts' },
    h('h2', 'Keyboard shortcuts'),
    h(
      'dl.shortcuts',
      SHORTCUTS.flatMap(([key, does]) => [h('dt', h('kbd', key)), h('dd', does)]),
    ),
    h('button', { onclick: () => dialog.close() }, 'Close'),
  );
  return dialog;
}
