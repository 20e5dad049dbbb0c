import { SallyportError } from '../../core/errors.ts';
import { TEXT_LIMITS } from './limits.ts';

export type Role = 'key' | 'string' | 'number';

const CYCLE = '[Circular]';
const MEDIA_KEY = /^(?:data|blob|base64)$/;
const isMedia = (key: string, value: unknown): boolean =>
  typeof value === 'string' && value.length > 1024 && MEDIA_KEY.test(key) && !/[^A-Za-z0-9+/=]/.test(value);

function textIn(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** Visits each leaf in order, and copies only what holds one that is replaced. */
export function mapLeaves(data: unknown, replace: (content: string, role: Role) => string | undefined): unknown {
  let replaced = false;
  const visit: typeof replace = (content, role) => {
    const replacement = replace(content, role);
    replaced ||= replacement !== undefined;
    return replacement;
  };
  const copies = new Map<object, unknown>();
  const walk = (value: unknown, depth: number): unknown => {
    if (typeof value === 'string') return visit(value, 'string') ?? value;
    if (typeof value === 'number' || typeof value === 'bigint') return visit(String(value), 'number') ?? value;
    if (value instanceof Uint8Array) {
      const text = textIn(value);
      const replacement = text === undefined ? undefined : visit(text, 'string');
      return replacement === undefined ? value : Buffer.from(replacement);
    }
    if (typeof value !== 'object' || value === null || value instanceof Date || ArrayBuffer.isView(value)) return value;
    if (depth > TEXT_LIMITS.depth)
      throw new SallyportError('limit', `it is nested more than ${TEXT_LIMITS.depth} levels deep`);
    if (copies.has(value)) return copies.get(value);
    // A copy must not lead back to the original, so a cycle in it is cut.
    copies.set(value, CYCLE);
    const copy = walkObject(value, (item) => walk(item, depth + 1));
    copies.set(value, copy);
    return copy;
  };
  const walkObject = (value: object, into: (item: unknown) => unknown): unknown => {
    if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
      const items = [...value];
      const mapped = items.map(into);
      if (mapped.every((item, index) => Object.is(item, items[index]))) return value;
      return value instanceof Map
        ? new Map(mapped as [unknown, unknown][])
        : value instanceof Set
          ? new Set(mapped)
          : mapped;
    }
    if ('toJSON' in value && typeof value.toJSON === 'function') {
      const plain: unknown = value.toJSON();
      const mapped = plain === value ? plain : into(plain);
      if (plain !== value) return mapped === plain ? value : mapped;
    }
    const entries = Object.entries(value instanceof Error ? { ...value, message: value.message } : value);
    const mapped = entries.map(([key, item]) =>
      isMedia(key, item) ? [key, item] : [visit(key, 'key') ?? key, into(item)],
    );
    const isSame = entries.every(
      ([key, item], index) => mapped[index]?.[0] === key && Object.is(mapped[index][1], item),
    );
    return isSame ? value : Object.fromEntries(mapped);
  };
  const mapped = walk(data, 0);
  return replaced ? mapped : data;
}

/** Every string in the data, without its keys. */
export function stringsIn(data: unknown): string[] {
  const strings: string[] = [];
  mapLeaves(data, (content, role) => void (role === 'string' && strings.push(content)));
  return strings;
}
