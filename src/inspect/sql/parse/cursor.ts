import { BEFORE_OPERAND } from '../keywords.ts';
import type { Token } from '../lexer.ts';

/** How many tokens a rewrite takes, and what stands for them. */
export type Rewrite = [count: number, text: string];

const depthChange = (key: string): number =>
  key === '(' || key === '[' || key === '{' ? 1 : key === ')' || key === ']' || key === '}' ? -1 : 0;

/** A place among a statement's tokens. Each offset counts from it. */
export class Cursor {
  index: number;
  /** Gives the parser's text for the tokens between two offsets. */
  readonly render: (from: number, to: number) => string;
  readonly #tokens: Token[];
  readonly #end: number;
  /** Where each bracket that is still open stands, innermost last. */
  readonly #open: number[] = [];

  constructor(tokens: Token[], index: number, end: number, render: (from: number, to: number) => string) {
    this.#tokens = tokens;
    this.index = index;
    this.#end = end;
    this.render = (from, to) => render(this.index + from, this.index + to);
  }

  advance(count: number): void {
    for (const end = this.index + count; this.index < end; this.index++) {
      const token = this.#tokens[this.index] as Token;
      const step = token.type === 'symbol' && depthChange(token.key);
      if (step === 1) this.#open.push(this.index);
      else if (step === -1) this.#open.pop();
    }
  }

  token(offset: number): Token | undefined {
    return this.index + offset < this.#end ? this.#tokens[this.index + offset] : undefined;
  }

  key(offset: number): string {
    return this.token(offset)?.key ?? '';
  }

  /** The word before the innermost open bracket, such as a function's name, or else the bracket if it is not round. */
  get inside(): string {
    const at = this.#open.at(-1);
    if (at === undefined) return '';
    return this.#tokens[this.#tokens[at]?.key === '(' ? at - 1 : at]?.key ?? '';
  }

  /** Whether an operand must come here, so that a word is a name and not an operator. */
  get expectsOperand(): boolean {
    const previous = this.token(-1);
    if (previous?.type === 'symbol') return !'[]):}?'.includes(previous.key);
    return BEFORE_OPERAND.has(previous?.key ?? '') && !/[.:]/.test(this.key(-2));
  }

  /** The offset of the first of these keys outside brackets, or of the bracket that closes, or of the end. */
  find(from: number, keys?: ReadonlySet<string>): number {
    let offset = from;
    for (let depth = 0; this.token(offset); offset++) {
      if (depth === 0 && keys?.has(this.key(offset)) && this.key(offset - 1) !== '.') break;
      depth += depthChange(this.key(offset));
      if (depth < 0) break;
    }
    return offset;
  }
}
