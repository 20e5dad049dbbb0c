import { detectLanguage } from '../detect.ts';
import { CODE_LIMITS } from '../limits.ts';
import type { CodeBlock } from '../types.ts';
import { MarkdownLines } from './lines.ts';

/** Prose, or the whole text of a fence with its block. A fence past the limit has no text, and no code. */
export interface Segment {
  text: string;
  block?: CodeBlock;
  tooLong?: boolean;
}

interface OpenFence {
  info: string;
  start: number;
  end: number;
  text: string;
  code: string;
  tooLong: boolean;
  previewed?: boolean;
}

/** The start of a line that may yet turn out to open a fence. */
const MAY_OPEN = /^\ufeff?[ \t>*+\d.)-]*(?:$|`{1,2}$|~{1,2}$|```[^`]*$|`{4,}[^`]*$|~~~)/;

const MAY_CLOSE = /^[ \t>]*(?:`{3,}|~{3,})[ \t]*$/;

function segmentOf({ info, start, end, text, code, tooLong }: OpenFence): Segment {
  // Such as `js title="a.js"`, `{.python}` or `ts:src/a.ts`.
  const tag = /^[{.\s]*([\w+#-]+)/.exec(info)?.[1];
  const filename = /^[\w./-]+\.\w+$/.test(info) ? info : undefined;
  const language = detectLanguage(code, filename ? { filename } : { language: tag });
  return { text, block: { info, language, code, start, end }, tooLong };
}

/** Cuts Markdown into prose and fences as it arrives. Where the chunks end changes nothing but how prose is cut. */
export class FenceSplitter {
  readonly #lines = new MarkdownLines();
  readonly #fenceChars: number;
  #segments: Segment[] = [];
  #fence: OpenFence | undefined;
  /** The line so far. Of prose, only as much is kept as decides what the line is. */
  #line = '';
  #lineStart = 0;
  #offset = 0;
  /** The line is known to be prose, and has been passed on up to here. */
  #released = false;
  /** A carriage return at the end of a chunk may be half of a line ending. */
  #heldReturn = false;

  constructor(fenceChars: number = CODE_LIMITS.fenceChars) {
    this.#fenceChars = fenceChars;
  }

  push(chunk: string): Segment[] {
    const whole = this.#heldReturn ? `\r${chunk}` : chunk;
    this.#heldReturn = whole.endsWith('\r');
    const text = this.#heldReturn ? whole.slice(0, -1) : whole;
    let from = 0;
    if (text.includes('\n') || text.includes('\r')) {
      for (const { index, 0: ending } of text.matchAll(/\r\n?|\n/g)) {
        this.#extendLine(text.slice(from, index));
        this.#endLine(ending);
        from = index + ending.length;
      }
    }
    this.#extendLine(text.slice(from));
    return this.#taken();
  }

  end(): Segment[] {
    if (this.#heldReturn || this.#offset > this.#lineStart) this.#endLine(this.#heldReturn ? '\r' : '');
    this.#heldReturn = false;
    this.#closeFence();
    return this.#taken();
  }

  /** The open fence, the first time that an unfinished line looks like its end. It is still given when it does end. */
  closing(): Segment | undefined {
    const fence = this.#fence;
    if (!fence || fence.previewed || this.#line.length > CODE_LIMITS.proseLineChars || !MAY_CLOSE.test(this.#line))
      return undefined;
    fence.previewed = true;
    return segmentOf(fence);
  }

  #extendLine(text: string): void {
    const { proseLineChars } = CODE_LIMITS;
    const kept = this.#line.length;
    this.#offset += text.length;
    if (this.#released) {
      if (kept < proseLineChars) this.#line += text.slice(0, proseLineChars - kept);
      this.#addProse(text);
      return;
    }
    if (kept <= this.#fenceChars) this.#line += text;
    if (this.#fence || kept >= proseLineChars || MAY_OPEN.test(this.#line.slice(0, proseLineChars))) return;
    this.#addProse(this.#line);
    this.#line = this.#line.slice(0, proseLineChars);
    this.#released = true;
  }

  #endLine(ending: string): void {
    const line = this.#line;
    const text = this.#released ? ending : line + ending;
    const inside = this.#fence && this.#lines.continueFence(line);
    if (this.#fence && inside) {
      this.#extendFence(this.#fence, text, inside.kind === 'code' ? inside.text + (ending || '\n') : '');
      if (inside.kind === 'closes') this.#closeFence();
    } else {
      this.#closeFence();
      const skipped = this.#lineStart === 0 && line.startsWith('\ufeff') ? 1 : 0;
      const kind = this.#lines.read(line.slice(skipped, CODE_LIMITS.proseLineChars));
      if (kind.kind === 'opens')
        this.#fence = {
          info: kind.info,
          start: this.#lineStart + skipped + kind.at,
          end: 0,
          text: '',
          code: '',
          tooLong: false,
        };
      if (this.#fence) this.#extendFence(this.#fence, text, '');
      else this.#addProse(text);
    }
    this.#offset += ending.length;
    this.#lineStart = this.#offset;
    this.#line = '';
    this.#released = false;
  }

  #extendFence(fence: OpenFence, text: string, code: string): void {
    fence.tooLong ||= fence.text.length + text.length > this.#fenceChars;
    fence.text = fence.tooLong ? '' : fence.text + text;
    fence.code = fence.tooLong ? '' : fence.code + code;
    fence.end = this.#offset;
  }

  #closeFence(): void {
    if (this.#fence) this.#segments.push(segmentOf(this.#fence));
    this.#fence = undefined;
  }

  #addProse(text: string): void {
    const last = this.#segments.at(-1);
    if (last && !last.block) last.text += text;
    else if (text !== '') this.#segments.push({ text });
  }

  #taken(): Segment[] {
    const segments = this.#segments;
    this.#segments = [];
    return segments;
  }
}
