/** What a detector found: `text.slice(start, end)`. */
export interface Span {
  ruleId: string;
  start: number;
  end: number;
}

/** Puts `text` in place of a range. An empty range is an insertion. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Sorts spans and joins those that overlap. The first gives its id, unless it `yields` to a later one. */
export function mergeSpans(spans: Span[], yields: (ruleId: string) => boolean = () => false): Span[] {
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) {
      merged.push({ ...span });
      continue;
    }
    last.end = Math.max(last.end, span.end);
    if (yields(last.ruleId) && !yields(span.ruleId)) last.ruleId = span.ruleId;
  }
  return merged;
}

/** The edits are sorted. */
export function applyEdits(text: string, edits: Edit[]): string {
  let edited = '';
  let from = 0;
  for (const edit of edits) {
    edited += text.slice(from, Math.max(from, edit.start)) + edit.text;
    from = Math.max(from, edit.end);
  }
  return edited + text.slice(from);
}

/** Up to `length` characters before `index`, on the same line. */
export function lineBefore(text: string, index: number, length: number): string {
  const before = text.slice(Math.max(0, index - length), index);
  return before.slice(before.lastIndexOf('\n') + 1);
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
