import { type Child, h } from './dom.ts';

/** A button that gives its place to more content. The focus stays on what holds it. */
export function reveal(label: string, content: () => Child): HTMLElement {
  const onclick = (): void => {
    const holder = button.parentElement;
    const made = document.createRange();
    made.selectNodeContents(h('div', content()));
    button.replaceWith(made.extractContents());
    holder?.setAttribute('tabindex', '-1');
    holder?.focus({ preventScroll: true });
  };
  const button = h('button.more', { type: 'button', onclick }, label);
  return button;
}
