import { names } from '../../core/text.ts';
import { htmlTokens } from './html-tokens.ts';

export interface HtmlElement {
  name: string;
  attributes: Map<string, string>;
  /** It, or an element around it, is not shown to a reader. */
  isHidden: boolean;
}

export type HtmlEvent =
  { kind: 'start' | 'end'; element: HtmlElement } | { kind: 'text'; text: string; element: HtmlElement | undefined };

export const PARAGRAPHS = names('p h1 h2 h3 h4 h5 h6 pre blockquote table ul ol dl hr figure section article main');
export const LINES = names(
  'div li dt dd tr nav header footer aside form fieldset details summary caption figcaption address',
);

const EMPTY = names('area base br col embed hr img input link meta param source track wbr');
const NOT_SHOWN =
  names(`script style title noscript template iframe noembed noframes svg canvas audio video object select
  datalist annotation rp`);
const HIDING_STYLE =
  /(?:^|;)(?:display:none|visibility:(?:hidden|collapse)|(?:opacity|font-size):0(?:\.0+)?(?:[a-z]+|%)?|(?:left|top|text-indent):-\d{4,}[a-z]*)(?:!important)?(?:;|$)/;
/** The open elements that a start tag ends, and those that shield them from it. */
const ENDS = new Map(
  Object.entries({
    li: ['li', 'ul ol menu'],
    'dt dd': ['dt dd', 'dl'],
    'td th': ['td th', 'table'],
    tr: ['tr', 'table'],
    a: ['a', 'td'],
  }).flatMap(([starts, lists]) => starts.split(' ').map((name) => [name, lists.map(names)] as const)),
);
const PARAGRAPH_END = [names('p'), names('td th button template object')];
/** Deeper elements become siblings, as they do in browsers. This keeps each step's cost bounded. */
const MOST_DEPTH = 256;

function hidesItself(name: string, attributes: Map<string, string>): boolean {
  // Pages hide their whole body until a script has run, and streaming React delivers its content in hidden parts.
  if (name === 'html' || name === 'body' || /^S:[\da-f]+$/.test(attributes.get('id') ?? '')) return false;
  return (
    NOT_SHOWN.has(name) ||
    (attributes.has('hidden') && attributes.get('hidden') !== 'until-found') ||
    HIDING_STYLE.test(attributes.get('style')?.toLowerCase().replace(/\s+/g, '') ?? '')
  );
}

/** The elements of a page in order, each with its end, whether or not the page wrote one. */
export function* htmlEvents(html: string): Generator<HtmlEvent> {
  const open: HtmlElement[] = [];
  function* closeFrom(depth: number): Generator<HtmlEvent> {
    for (const element of depth < 0 ? [] : open.splice(depth).reverse()) yield { kind: 'end', element };
  }
  const endedBy = ([ended, shields]: readonly Set<string>[] = []): number => {
    const depth = ended ? open.findLastIndex(({ name }) => ended.has(name) || shields?.has(name)) : -1;
    return ended?.has(open[depth]?.name ?? '') ? depth : -1;
  };
  for (const token of htmlTokens(html)) {
    if (token.kind === 'text') yield { ...token, element: open.at(-1) };
    else if (token.kind === 'close') yield* closeFrom(open.findLastIndex(({ name }) => name === token.name));
    else {
      const { name, attributes } = token;
      if (PARAGRAPHS.has(name) || LINES.has(name)) yield* closeFrom(endedBy(PARAGRAPH_END));
      yield* closeFrom(endedBy(ENDS.get(name)));
      const isHidden = Boolean(open.at(-1)?.isHidden) || hidesItself(name, attributes);
      if (open.length === MOST_DEPTH) yield* closeFrom(MOST_DEPTH - 1);
      const element = { name, attributes, isHidden };
      yield { kind: 'start', element };
      if (EMPTY.has(name) || (token.closesItself && (name === 'svg' || name === 'math')))
        yield { kind: 'end', element };
      else open.push(element);
    }
  }
  yield* closeFrom(0);
}
