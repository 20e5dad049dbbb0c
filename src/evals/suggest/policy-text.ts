import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { Document, isMap, isNode, isScalar, isSeq, type Node, parseDocument, visit } from 'yaml';
import { isRecord } from '../../core/text.ts';
import type { Change } from './proposal.ts';

/** Adds to a policy's text. The user's own lines stay as they are, wherever their layout allows. */
export function withChange(text: string, { rules, programs }: Change): string {
  const plain = text.replaceAll('\r\n', '\n');
  const changed = appended(appended(plain, ['programs', 'allow'], programs), ['rules'], rules);
  return text.includes('\r\n') ? changed.replaceAll('\n', '\r\n') : changed;
}

function appended(text: string, path: string[], items: unknown[]): string {
  const document = parseDocument(text);
  // The loader reads keys in any letter case.
  let data: unknown = document.toJS();
  const keys = path.map((key) => {
    const written = Object.keys(isRecord(data) ? data : {}).find((name) => name.toLowerCase() === key) ?? key;
    data = isRecord(data) ? data[written] : undefined;
    return written;
  });
  const present = [data ?? []].flat();
  const added = items.filter((item) => !present.some((other) => isDeepStrictEqual(other, item)));
  if (added.length === 0) return text;

  const wanted = document.clone();
  const [top = ''] = keys;
  if (!isMap(wanted.get(top)) && keys.length > 1) wanted.set(top, wanted.createNode({}));
  const list = wanted.getIn(keys);
  if (isSeq(list)) for (const item of added) list.add(wanted.createNode(item));
  else wanted.setIn(keys, wanted.createNode([...present, ...added], { aliasDuplicateObjects: false }));

  const isJson = isMap(document.contents) && document.contents.flow;
  const spliced = isJson ? inJson(text, keys, [...present, ...added]) : inYaml(text, document, keys, added);
  const reread = spliced === undefined ? undefined : parseDocument(spliced);
  const isRight = reread?.errors.length === 0 && isDeepStrictEqual(reread.toJS(), wanted.toJS());
  return spliced !== undefined && isRight ? spliced : wanted.toString({ lineWidth: 0 });
}

function inJson(text: string, keys: string[], list: unknown[]): string | undefined {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent[0] === ' ' ? indent.length : 4 };
  try {
    return applyEdits(text, modify(text, keys, list, { formattingOptions }));
  } catch {
    return undefined;
  }
}

function inYaml(text: string, document: Document, keys: string[], items: unknown[]): string | undefined {
  let depth = keys.length;
  while (depth > 0 && !document.hasIn(keys.slice(0, depth))) depth--;
  const node = depth === 0 ? document.contents : document.getIn(keys.slice(0, depth), true);
  if (!isNode(node) || !node.range) return undefined;
  const [start, end] = node.range;
  const value = keys.slice(depth).reduceRight((inner: unknown, key) => ({ [key]: inner }), items);
  if (isSeq(node) && node.flow) {
    const last = (node.items.at(-1) as Node | undefined)?.range?.[1];
    const at = last ?? start + 1;
    return `${text.slice(0, at)}${last ? ', ' : ''}${items.map((item) => JSON.stringify(item)).join(', ')}${text.slice(at)}`;
  }
  if (isScalar(node) && node.value !== null)
    return `${text.slice(0, start)}[${[node.value, ...items].map((item) => JSON.stringify(item)).join(', ')}]${text.slice(end)}`;
  const lineStart = text.lastIndexOf('\n', start - 1) + 1;
  const indent = isScalar(node) ? text.slice(lineStart).search(/\S/) + 2 : start - lineStart;
  const lineEnd = text.indexOf('\n', end - 1);
  const at = depth === 0 || lineEnd < 0 ? text.length : lineEnd + 1;
  const before = text.slice(0, at).replace(/(?<!\n)$/, '\n');
  return before + asBlock(value).replace(/^(?=.)/gm, ' '.repeat(indent)) + text.slice(at);
}

/** Lists of names and conditions read best on one line. */
function asBlock(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node, path) {
      const keys = path.flatMap((step) => ('key' in step && isScalar(step.key) ? String(step.key.value) : []));
      const when = keys.indexOf('when');
      if (when >= 0 && keys.length > when + (keys[when + 1] === 'args' ? 2 : 1)) node.flow = true;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
}
