/**
 * What is known about an expression without running it. Its text has a private-use character for each unknown part,
 * and that character says where the part would be dangerous. So building a string is just joining texts.
 */
import { CODE_LIMITS } from '../limits.ts';

/** Where a value must not go. A sanitiser takes one risk away. */
export const Risk = { code: 1, shell: 2, sql: 4, html: 8, path: 16, url: 32, reflection: 64 } as const;
/** Any value that is not constant. */
export const UNKNOWN = Risk.code | Risk.shell | Risk.sql | Risk.html;
/** The further risks of data from outside the program. */
export const OUTSIDE = Risk.path | Risk.url | Risk.reflection;
export const EVERY_RISK = UNKNOWN | OUTSIDE;

export interface Span {
  start: number;
  end: number;
}

export interface Value extends Span {
  /** `literal` is a string written out in full, and `text` one that is built. */
  kind: 'literal' | 'text' | 'number' | 'collection' | 'function' | 'other';
  text: string;
  /** The risks of all its parts. */
  risks: number;
  /** What it is, with imports resolved: `os.path`, or `requests.Session()` for the result of a call. */
  path: string;
  /** The variable or property that it was read from. */
  name: string;
  /** The variable that it derives from. A check on this value vouches for that one. */
  origin: string | undefined;
  items: Value[] | undefined;
  fields: Map<string, Value> | undefined;
  /** All that a loop's variable takes in turn, where those are listed. */
  turns: Value[] | undefined;
}

const FIRST_MARK = 0xe000;
const MARK_OF = Array.from({ length: EVERY_RISK + 1 }, (_, risks) => String.fromCharCode(FIRST_MARK + risks));
export const MARKS = /[\ue000-\ue07f]/g;

export const markOf = (risks: number): string => MARK_OF[risks] ?? '';
export const risksOfMark = (mark: string): number => mark.charCodeAt(0) - FIRST_MARK;
export const isKnown = (value: Value): boolean => value.text.search(MARKS) < 0;
export const isText = (value: Value): boolean => value.kind === 'literal' || value.kind === 'text';

export function valueAt(kind: Value['kind'], text: string, risks: number, { start, end }: Span): Value {
  const kept = text.length > CODE_LIMITS.valueChars ? text.slice(0, CODE_LIMITS.valueChars - 1) + markOf(risks) : text;
  return {
    kind,
    text: kept,
    risks,
    start,
    end,
    path: '',
    name: '',
    origin: undefined,
    items: undefined,
    fields: undefined,
    turns: undefined,
  };
}

export const unknown = (risks: number, span: Span): Value => valueAt('other', markOf(risks), risks, span);

export const between = (first: Span, last: Span): Span => ({ start: first.start, end: last.end });

/** The same value, met at another place. */
export function copyAt(value: Value, { start, end }: Span): Value {
  const { kind, text, risks, path, name, origin, items, fields, turns } = value;
  return { kind, text, risks, start, end, path, name, origin, items, fields, turns };
}

export function concatenation(parts: Value[], span: Span, separator = ''): Value {
  let text = '';
  let risks = 0;
  let origin: string | undefined;
  for (const [index, part] of parts.entries()) {
    if (text.length <= CODE_LIMITS.valueChars) text += index > 0 ? separator + part.text : part.text;
    if (part.risks > risks) origin = part.origin;
    risks |= part.risks;
  }
  const value = valueAt(parts.every(({ kind }) => kind === 'literal') ? 'literal' : 'text', text, risks, span);
  value.origin = origin;
  return value;
}

/** A value that may be either. The riskier one stands for both. */
export function either(a: Value, b: Value, span: Span): Value {
  if (a.items && b.items && a.kind === 'collection' && b.kind === 'collection')
    return adding(collection([...new Set([...a.items, ...b.items])], a.fields ?? b.fields, span), a.risks | b.risks);
  const value = copyAt(b.risks > a.risks || (a.risks === b.risks && !isText(a) && isText(b)) ? b : a, span);
  value.path ||= a.path || b.path;
  if (value.kind === 'literal' && (a.kind !== 'literal' || b.kind !== 'literal')) value.kind = 'text';
  return adding(value, a.risks | b.risks);
}

export function adding(value: Value, risks: number): Value {
  const added = risks & ~value.risks;
  return added === 0 ? value : { ...value, risks: value.risks | added, text: value.text + markOf(added) };
}

export function without(value: Value, risks: number): Value {
  if ((value.risks & risks) === 0) return value;
  const text = value.text.replace(MARKS, (mark) => markOf(risksOfMark(mark) & ~risks));
  return { ...value, text, risks: value.risks & ~risks, items: undefined, fields: undefined };
}

const KEPT_ITEMS = 64;

export function collection(items: Value[], fields: Map<string, Value> | undefined, span: Span): Value {
  let risks = 0;
  for (const item of items) risks |= item.risks;
  if (fields) for (const field of fields.values()) risks |= field.risks;
  const value = valueAt('collection', markOf(risks), risks, span);
  value.items = items.length > KEPT_ITEMS ? [...items.slice(0, KEPT_ITEMS - 1), unknown(risks, span)] : items;
  value.fields = fields;
  return value;
}

/** Any one of a collection's values. One that starts empty is filled in ways that are not followed. */
export function elementOf(whole: Value, span: Span): Value {
  const { items = [], fields } = whole;
  const first = items[0] ?? fields?.values().next().value;
  const isEmpty = whole.kind === 'collection' && !first;
  const element = first ? adding(copyAt(first, span), whole.risks) : unknown(isEmpty ? UNKNOWN : whole.risks, span);
  return { ...element, origin: whole.origin };
}
