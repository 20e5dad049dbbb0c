import { names } from '../../core/text.ts';
import { decodeEntities } from './entities.ts';

export type HtmlToken =
  | { kind: 'text'; text: string }
  | { kind: 'open'; name: string; attributes: Map<string, string>; closesItself: boolean }
  | { kind: 'close'; name: string };

/** No tag counts inside these, until their own end. */
const RAW = names('script style title textarea noscript iframe noembed noframes xmp');

/** Reads HTML in one pass, with a browser's tolerance. Comments and declarations are dropped. */
export function* htmlTokens(html: string): Generator<HtmlToken> {
  const markup = /<(?:(\/?)([a-z][^\s/>]*)|!--|[!?/])/gi;
  const attribute = /[\s/]*(?:>|$|([^\s/>][^\s/>=]*)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|([^\s>]*)))?)/y;
  const find = (pattern: RegExp, from: number): RegExpExecArray | null => {
    pattern.lastIndex = from;
    return pattern.exec(html);
  };
  const past = (found: RegExpExecArray | null): number => (found ? found.index + found[0].length : html.length);

  for (let at = 0; at < html.length; ) {
    const tag = find(markup, at);
    if (tag?.index !== at) yield { kind: 'text', text: decodeEntities(html.slice(at, tag?.index)) };
    if (!tag) return;
    const name = tag[2]?.toLowerCase();
    if (name === undefined) {
      at = past(find(tag[0] === '<!--' ? /--!?>/g : />/g, tag.index + 2));
      continue;
    }
    const attributes = new Map<string, string>();
    let next = find(attribute, past(tag));
    for (; next?.[1] !== undefined; next = find(attribute, past(next))) {
      const key = next[1].toLowerCase();
      if (!attributes.has(key)) attributes.set(key, decodeEntities(next[2] ?? next[3] ?? next[4] ?? ''));
    }
    at = past(next);
    if (tag[1]) {
      yield { kind: 'close', name };
      continue;
    }
    yield { kind: 'open', name, attributes, closesItself: next?.[0].endsWith('/>') ?? false };
    if (!RAW.has(name)) continue;
    const end = find(new RegExp(`</${name}[\\s/>]`, 'gi'), at)?.index ?? html.length;
    yield { kind: 'text', text: name === 'script' || name === 'style' ? '' : decodeEntities(html.slice(at, end)) };
    at = end;
  }
}
