import { isRecord, truncate } from '../../core/text.ts';
import { isSecretName } from './secret-names.ts';
import { findSecrets, mergeSpans, type Span } from './secrets.ts';

const MASK = '[REDACTED]';
/** A shorter value would match ordinary words. */
const SHORTEST_KNOWN_SECRET = 8;
const MAX_ITEMS = 200;

/** The one masker: it serves findings, the audit record and errors. */
export class Masker {
  readonly #known: string[];

  /** Values of credential-like variables in `env` are masked wherever they appear, whatever their format. */
  constructor(env: Readonly<Record<string, string | undefined>> = {}) {
    this.#known = Object.entries(env).flatMap(([name, value]) =>
      value && value.length >= SHORTEST_KNOWN_SECRET && value[0] !== '/' && isSecretName(name) ? [value] : [],
    );
  }

  text(text: string): string {
    let masked = '';
    let from = 0;
    for (const { start, end } of this.#spans(text)) {
      masked += text.slice(from, start) + MASK;
      from = end;
    }
    return masked + text.slice(from);
  }

  /** A masker that also hides the secrets found in this data, wherever else they appear. */
  includingSecretsOf(data: unknown): Masker {
    const found = new Set<string>();
    const pending = [data];
    while (pending.length > 0 && found.size < MAX_ITEMS) {
      const value = pending.pop();
      if (typeof value === 'string') {
        for (const { start, end } of this.#spans(value).slice(0, MAX_ITEMS))
          found.add(value.slice(start, end).replace(/^["']|["']$/g, ''));
      } else if (typeof value === 'object' && value !== null) {
        for (const [key, item] of Object.entries(value)) {
          if (typeof item === 'string' && isSecretName(key)) found.add(item);
          else pending.push(item);
        }
      }
    }
    const masker = new Masker();
    masker.#known.push(...this.#known, ...[...found].filter((secret) => secret.length >= 4));
    return masker;
  }

  /** Masks every string and key in JSON data, and only then cuts strings and lists that are too long. */
  data(value: unknown, maxChars = Number.POSITIVE_INFINITY): unknown {
    if (typeof value === 'string') return truncate(this.text(value), maxChars);
    if (Array.isArray(value)) {
      const kept = Number.isFinite(maxChars) ? value.slice(0, MAX_ITEMS) : value;
      const items = kept.map((item, index) => (followsSecretOption(value, index) ? MASK : this.data(item, maxChars)));
      return kept.length < value.length ? [...items, `… ${value.length - kept.length} more`] : items;
    }
    if (!isRecord(value) || value instanceof Date) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => {
        const hidden =
          item !== null && item !== '' && item !== undefined && typeof item !== 'boolean' && isSecretName(key);
        return [truncate(this.text(key), maxChars), hidden ? MASK : this.data(item, maxChars)];
      }),
    );
  }

  #spans(text: string): Span[] {
    const spans = text.length < SHORTEST_KNOWN_SECRET ? [] : findSecrets(text);
    const found = spans.length;
    for (const secret of this.#known) {
      for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
        spans.push({ ruleId: 'secret.known', start, end: start + secret.length });
      }
    }
    return spans.length > found ? mergeSpans(spans) : spans;
  }
}

function followsSecretOption(list: unknown[], index: number): boolean {
  const previous = list[index - 1];
  return typeof previous === 'string' && /^--[\w-]+$/.test(previous) && isSecretName(previous);
}
