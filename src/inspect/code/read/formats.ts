import { adding, concatenation, markOf, type Span, type Value, valueAt } from './value.ts';

const PERCENT = /%(?:\((\w+)\)|[{<](\w+)[}>]|\[?(\d+)[$\]])?[-+#0]{0,3}\d{0,3}(?:\.\d{1,3})?([a-zA-Z%])?/g;
const BRACES = /\{\{|\{(\w*)[^{}:]{0,50}(?::[^{}]{0,10}?([a-z])?)?\}/g;
/** Numbers, and PostgreSQL's quoted identifiers and literals. */
const HARMLESS_CONVERSION = /[dfixXoeguIL]/;

/** Fills in a template of `%s` or `{}` places. */
export function formatted(
  template: Value,
  args: Value[],
  named: Map<string, Value> | undefined,
  span: Span,
  braces = false,
): Value {
  const parts: Value[] = [];
  const { text } = template;
  const literal = (from: number, to?: number): Value => valueAt('text', text.slice(from, to), 0, span);
  let from = 0;
  let position = 0;
  for (const match of text.matchAll(braces ? BRACES : PERCENT)) {
    const [key, conversion] = braces
      ? [match[1], match[2]]
      : [match[1] ?? match[2] ?? (match[3] && `${Number(match[3]) - 1}`), match[4]];
    if (match[0] === '{{' || conversion === '%' || match[0] === '%') continue;
    // A name that is not passed by itself comes from a mapping.
    const value = key ? (named?.get(key) ?? args[Number(key)] ?? args[0]) : (args[position++] ?? args.at(-1));
    if (!value) continue;
    parts.push(
      literal(from, match.index),
      HARMLESS_CONVERSION.test(conversion ?? '') ? valueAt('number', markOf(0), 0, span) : value,
    );
    from = match.index + match[0].length;
  }
  // The places of a template that is not known could hold any of the values.
  const unplaced = template.kind === 'other' ? args : [];
  return adding(concatenation([...parts, literal(from), ...unplaced], span), template.risks);
}
