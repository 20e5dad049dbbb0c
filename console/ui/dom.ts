import { codePoints, type Segment, segmentsOf } from './segments.ts';

export type Child = Node | string | false | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;
type TagOf<Spec> = Spec extends `${infer Tag}.${string}` ? Tag : Spec;
type Tag = keyof HTMLElementTagNameMap;

/**
 * Makes an element from `tag.class.class`, optional attributes and children. Every string on the page comes through
 * here, so none is ever markup, and none can hide or reorder what is around it.
 */
export function h<Spec extends Tag | `${Tag}.${string}`>(
  spec: Spec,
  first?: Attributes | Child,
  ...rest: Child[]
): HTMLElementTagNameMap[TagOf<Spec> & Tag] {
  const [tag, ...classes] = spec.split('.');
  const element = document.createElement(tag as TagOf<Spec> & Tag);
  element.classList.add(...classes);
  const hasAttributes = typeof first === 'object' && !Array.isArray(first) && !(first instanceof Node);
  for (const [name, value] of Object.entries(hasAttributes ? first : {})) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value as EventListener);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  append(element, hasAttributes ? rest : [first as Child, rest]);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren();
  append(element, children);
}

function append(element: Element, child: Child): void {
  if (Array.isArray(child)) for (const each of child) append(element, each);
  else if (typeof child === 'string') for (const segment of segmentsOf(child)) element.append(shown(segment));
  else if (child instanceof Node) element.append(child);
}

function shown({ kind, text }: Segment): Node | string {
  if (kind === 'plain') return text;
  if (kind === 'hidden') return h('span.hidden-char', { title: 'An invisible character' }, codePoints(text));
  // Each right-to-left word is set apart, so that a command's words stay in the order in which they run.
  const mark = kind === 'rightToLeft' ? h('bdi') : h('span.lookalike', { title: `Not Latin: ${codePoints(text)}` });
  mark.textContent = text;
  return mark;
}
