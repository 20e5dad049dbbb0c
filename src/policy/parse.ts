/** Loaded only when there is a policy to read, which keeps the YAML library off the default path. */
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type YAMLError } from 'yaml';
import { messageOf } from '../core/errors.ts';
import { checkMeaning } from './check-meaning.ts';
import { checkShape } from './check-shape.ts';
import type { PolicyDocument } from './document.ts';
import type { KeyPath } from './problem.ts';
import { type PolicySource, rejectProblems } from './source.ts';

type Origin = Omit<PolicySource, 'document'>;

export function policyFromData(data: unknown, origin: Origin): PolicySource {
  const shaped = checkShape(data);
  rejectProblems(origin, Array.isArray(shaped) ? shaped : checkMeaning(shaped));
  return { ...origin, document: shaped as PolicyDocument };
}

export function policyFromText(text: string, name: string, folder: string): PolicySource {
  const { data, lineOf } = readYaml(text, name, 'policy');
  return policyFromData(data, { name, folder, lineOf });
}

/** Reads YAML, and so JSON too. `what` is the kind of file, for messages. */
export function readYaml(text: string, name: string, what: string): { data: unknown; lineOf: Origin['lineOf'] } {
  const lineCounter = new LineCounter();
  // Text copied from a web page has no-break spaces where YAML needs plain ones.
  const tidy = text.replace(/\r\n?/g, '\n').replace(/(?<=^|[\s:,-])\u00a0/g, ' ');
  const parsed = parseDocument(tidy, { lineCounter, prettyErrors: false, merge: true });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const [error] = [...parsed.errors, ...parsed.warnings];
  if (error)
    rejectProblems({ name, lineOf: () => lineAt(error.pos[0]) }, [{ path: [], message: explain(error, tidy, what) }]);
  let data: unknown;
  try {
    data = parsed.toJS();
  } catch (cause) {
    const alias = /(?:^|[\s[,])\*/m.exec(text);
    const message = `${messageOf(cause)}. Put quotes around a glob that starts with *.`;
    rejectProblems({ name, lineOf: () => text.slice(0, (alias?.index ?? 0) + 1).split('\n').length }, [
      { path: [], message },
    ]);
  }
  return { data, lineOf: (path) => lineAt(offsetOf(parsed.contents, path)) };
}

function explain(error: YAMLError, text: string, what: string): string {
  if (text.trimStart().startsWith('```')) return `Take out the \`\`\` lines around the ${what}.`;
  if (error.code === 'MULTIPLE_DOCS') return `A ${what} is one YAML document. Take out this "---".`;
  return `${error.message}.`;
}

/** Where the deepest key of `path` that exists is written. */
function offsetOf(root: unknown, path: KeyPath): number {
  let node = root;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find(
          (item) => isScalar(item.key) && String(item.key.value).toLowerCase() === String(key).toLowerCase(),
        )
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
