/** As much of CommonMark's block structure as decides where fences are. It takes one line at a time. */

const TAB_STOP = 4;
const CODE_INDENT = 4;
/** Deeper quotes and lists are read as text. */
const CONTAINERS = 100;

/** A block quote, or a list item with the width that its content is indented by. */
type Container = 'quote' | { width: number; isEmpty: boolean };

export type LineKind =
  { kind: 'prose' } | { kind: 'opens'; info: string; at: number } | { kind: 'code'; text: string } | { kind: 'closes' };

/** A place in a line. A tab may be used up in part. */
class Cursor {
  readonly line: string;
  at = 0;
  #column = 0;
  #spareColumns = 0;

  constructor(line: string) {
    this.line = line;
  }

  /** The columns of white space from here on, counted up to `enough`. */
  indent(enough: number): number {
    let column = this.#column + this.#spareColumns;
    for (let at = this.at; column - this.#column < enough; at++) {
      if (this.line[at] === ' ') column++;
      else if (this.line[at] === '\t') column += TAB_STOP - (column % TAB_STOP);
      else break;
    }
    return column - this.#column;
  }

  skipSpace(columns: number): void {
    for (let left = columns; left > 0; left--) {
      if (this.#spareColumns === 0) {
        const char = this.line[this.at];
        if (char !== ' ' && char !== '\t') return;
        this.#spareColumns = char === ' ' ? 1 : TAB_STOP - (this.#column % TAB_STOP);
        this.at++;
      }
      this.#spareColumns--;
      this.#column++;
    }
  }

  skipChars(count: number): void {
    this.at += count;
    this.#column += count;
  }

  get rest(): string {
    return ' '.repeat(this.#spareColumns) + this.line.slice(this.at);
  }

  /** Tries a sticky pattern after any indentation that is too small to make the line code. */
  match(pattern: RegExp): RegExpExecArray | null {
    if (this.indent(CODE_INDENT) >= CODE_INDENT) return null;
    pattern.lastIndex = this.at;
    return pattern.exec(this.line);
  }
}

const BLANK = /^[ \t]*$/;
const QUOTE = /[ \t]*>/y;
const LIST_MARKER = /[ \t]*([-+*]|(\d{1,9})[.)])(?=[ \t]|$)/y;
const FENCE = /[ \t]*(?:(`{3,})([^`]*)|(~{3,})([\s\S]*))$/y;
const CLOSING_FENCE = /[ \t]*(`{3,}|~{3,})[ \t]*$/y;
const RULE = /[ \t]*([-*_])(?:[ \t]*\1){2,}[ \t]*$/y;
const HEADING = /[ \t]*#{1,6}(?:[ \t]|$)/y;
const UNDERLINE = /[ \t]*(?:=+|-+)[ \t]*$/y;
const PROSE = { kind: 'prose' } as const;

export class MarkdownLines {
  readonly #containers: Container[] = [];
  #fence: { marker: string; indent: number } | undefined;
  #inParagraph = false;

  get inFence(): boolean {
    return this.#fence !== undefined;
  }

  /** Reads a line of the open fence. Returns nothing if the fence's quote or list item ends before this line. */
  continueFence(line: string): LineKind | undefined {
    const fence = this.#fence;
    const cursor = new Cursor(line);
    if (fence && this.#enterContainers(cursor) === this.#containers.length) {
      if (!cursor.match(CLOSING_FENCE)?.[1]?.startsWith(fence.marker)) {
        cursor.skipSpace(fence.indent);
        return { kind: 'code', text: cursor.rest };
      }
      this.#fence = undefined;
      return { kind: 'closes' };
    }
    this.#fence = undefined;
    return undefined;
  }

  /** Reads a line that is in no fence. */
  read(line: string): LineKind {
    const cursor = new Cursor(line);
    const matched = this.#enterContainers(cursor);
    const continues = this.#inParagraph && matched === this.#containers.length;
    const opened: Container[] = [];
    while (matched + opened.length < CONTAINERS) {
      const container = openContainer(cursor, continues && opened.length === 0);
      if (!container) break;
      opened.push(container);
    }
    const fence = cursor.match(FENCE);
    const isBreak =
      BLANK.test(cursor.rest) ||
      cursor.match(RULE) ||
      cursor.match(HEADING) ||
      (continues && opened.length === 0 && cursor.match(UNDERLINE));
    const isText = !fence && !isBreak;
    // A paragraph goes on lazily, without the markers of its containers.
    if (this.#inParagraph && isText && opened.length === 0) return PROSE;
    this.#containers.splice(matched, CONTAINERS, ...opened);
    this.#inParagraph = isText && cursor.indent(CODE_INDENT) < CODE_INDENT;
    if (!fence) return PROSE;
    const marker = fence[1] ?? fence[3] ?? '';
    this.#fence = { marker, indent: cursor.indent(CODE_INDENT) };
    return { kind: 'opens', info: (fence[2] ?? fence[4] ?? '').trim(), at: line.indexOf(marker, cursor.at) };
  }

  /** Returns how many of the open containers the line goes on in. */
  #enterContainers(cursor: Cursor): number {
    const blankFrom = cursor.line.trimEnd().length;
    const ends = this.#containers.findIndex((container) => {
      if (container === 'quote') return !enterQuote(cursor);
      const isBlank = cursor.at >= blankFrom;
      if (isBlank ? container.isEmpty : cursor.indent(container.width) < container.width) return true;
      container.isEmpty = false;
      cursor.skipSpace(container.width);
      return false;
    });
    return ends < 0 ? this.#containers.length : ends;
  }
}

function enterQuote(cursor: Cursor): boolean {
  if (!cursor.match(QUOTE)) return false;
  cursor.skipSpace(CODE_INDENT);
  cursor.skipChars(1);
  cursor.skipSpace(1);
  return true;
}

function openContainer(cursor: Cursor, interruptsParagraph: boolean): Container | undefined {
  if (enterQuote(cursor)) return 'quote';
  const [whole, marker, number] = (!cursor.match(RULE) && cursor.match(LIST_MARKER)) || [];
  if (!whole || !marker) return undefined;
  const isEmpty = BLANK.test(cursor.line.slice(cursor.at + whole.length));
  if (interruptsParagraph && (isEmpty || (number !== undefined && Number(number) !== 1))) return undefined;
  const indent = cursor.indent(CODE_INDENT);
  cursor.skipSpace(indent);
  cursor.skipChars(marker.length);
  const gap = cursor.indent(CODE_INDENT + 1);
  const padding = isEmpty || gap > CODE_INDENT ? 1 : gap;
  cursor.skipSpace(padding);
  return { width: indent + marker.length + padding, isEmpty };
}
