import { isRecord, truncate } from '../../core/text.ts';
import { TEXT_LIMITS } from './limits.ts';
import { MASK, masksFor } from './masks.ts';
import { isJson, passageOf } from './passage.ts';
import { unfinishedKeyAt } from './private-keys.ts';
import { isSecretName } from './secret-names.ts';
import { type Certainty, isPlaceholder } from './secret-values.ts';
import { mergeSecrets, secretsIn } from './secrets.ts';
import { applyEdits, type Span } from './span.ts';
import { SHORTEST_KNOWN_SECRET, spellings } from './spellings.ts';

const MAX_ITEMS = 200;

/** The one masker: it serves results, errors, findings, previews and the audit record. */
export class Masker {
  readonly #known: string[];
  readonly #findCustom: ((text: string) => Span[]) | undefined;
  #likely: string[] | undefined;

  /** Values of credential-like variables in `env` are masked wherever they appear, whatever their format. `findCustom` knows the user's own formats. */
  constructor(env: Readonly<Record<string, string | undefined>> = {}, findCustom?: (text: string) => Span[]) {
    this.#findCustom = findCustom;
    this.#known = Object.entries(env).flatMap(([name, value]) =>
      value && value.length >= SHORTEST_KNOWN_SECRET && value[0] !== '/' && isSecretName(name) ? spellings(value) : [],
    );
  }

  /** Each spelling of the values that it was told are secret. */
  get known(): readonly string[] {
    return this.#known;
  }

  /** Hides whatever may be a credential. JSON stays valid. */
  text(text: string): string {
    const spans = this.spans(text);
    if (spans.length === 0) return text;
    if (text.length > TEXT_LIMITS.searchedArgument || !isJson(text)) return applyEdits(text, masksFor(spans));
    const passage = passageOf(text);
    return passage.edited(masksFor(this.spans(passage.text))) as string;
  }

  /** A masker that also hides the secrets found in this data, wherever else they appear. */
  includingSecretsOf(data: unknown): Masker {
    const found = new Set<string>();
    const pending = [data];
    while (pending.length > 0 && found.size < MAX_ITEMS) {
      const value = pending.pop();
      if (typeof value === 'string') {
        for (const { start, end } of this.spans(value.slice(0, TEXT_LIMITS.searchedArgument)).slice(0, MAX_ITEMS))
          found.add(value.slice(start, end).replace(/^["']|["']$/g, ''));
      } else if (typeof value === 'object' && value !== null) {
        for (const [key, item] of Object.entries(value)) {
          if (typeof item === 'string' && isSecretName(key)) found.add(item);
          else pending.push(item);
        }
      }
    }
    const masker = new Masker({}, this.#findCustom);
    // A stock password such as `secret` is also a word of our own messages.
    const isStockWord = (secret: string): boolean => /^[a-z]+$/.test(secret) && isPlaceholder(secret);
    masker.#known.push(...this.#known, ...[...found].filter((secret) => secret.length >= 4 && !isStockWord(secret)));
    return masker;
  }

  /** Masks every string and key in JSON data, and only then cuts strings and lists that are too long. */
  data(value: unknown, maxChars = Number.POSITIVE_INFINITY): unknown {
    if (typeof value === 'string') return this.#head(value, maxChars);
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
        return [this.#head(key, maxChars), hidden ? MASK : this.data(item, maxChars)];
      }),
    );
  }

  /** The masked start of a text. It is searched well past the cut, so that a value which the cut divides is known. */
  #head(text: string, maxChars: number): string {
    const searched = maxChars + TEXT_LIMITS.secretChars;
    if (text.length <= searched) return truncate(this.text(text), maxChars);
    const spans = this.spans(text.slice(0, searched)).filter(({ start }) => start < maxChars);
    return truncate(`${applyEdits(text.slice(0, maxChars), masksFor(spans))}…`, maxChars);
  }

  /** Where the credentials are, those from the environment included. */
  spans(text: string, certainty: Certainty = 'possible'): Span[] {
    const spans = text.length < SHORTEST_KNOWN_SECRET ? [] : secretsIn(text, certainty);
    const found = spans.length;
    for (const span of this.#findCustom?.(text) ?? []) spans.push(span);
    for (const secret of this.#knownAs(certainty)) {
      for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
        spans.push({ ruleId: 'secret.known', start, end: start + secret.length });
      }
    }
    return spans.length > found ? mergeSecrets(spans) : spans;
  }

  /** Where a credential starts that more text could complete, even on a later line. */
  unfinishedAt(text: string): number | undefined {
    let earliest = unfinishedKeyAt(text);
    for (const secret of this.#known.filter((value) => /\s/.test(value))) {
      let start = text.indexOf(secret.charAt(0), text.length - secret.length + 1);
      while (start >= 0 && !secret.startsWith(text.slice(start))) start = text.indexOf(secret.charAt(0), start + 1);
      if (start >= 0) earliest = Math.min(earliest ?? start, start);
    }
    return earliest;
  }

  /** `POSTGRES_PASSWORD=postgres` must not take that word out of every result. */
  #knownAs(certainty: Certainty): string[] {
    if (certainty === 'possible') return this.#known;
    this.#likely ??= this.#known.filter((value) => !isPlaceholder(value) && !/^[A-Za-z]{1,11}$/.test(value));
    return this.#likely;
  }
}

function followsSecretOption(list: unknown[], index: number): boolean {
  const previous = list[index - 1];
  return typeof previous === 'string' && /^--[\w-]+$/.test(previous) && isSecretName(previous);
}
