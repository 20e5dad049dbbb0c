import { CODE_LIMITS } from '../limits.ts';
import type { RuleSet } from '../rule-set.ts';
import { inspectCode, pastLimit, resultOf, ruleSetOf } from '../scan.ts';
import type { CodeBlock, CodeRuleOptions, CodeScanResult, CodeViolation } from '../types.ts';
import { extractCodeBlocks } from './blocks.ts';
import { FenceSplitter, type Segment } from './splitter.ts';

export interface CodeStreamPiece {
  text: string;
  /** Present if the text is a fence. Positions count from the start of its code. */
  result?: CodeScanResult;
}

/** The pieces' texts join up to the input. Prose comes back at once, and a fence when it has been judged. */
export interface CodeStream {
  push(chunk: string): CodeStreamPiece[];
  /** Judges a fence that is still open, and gives back whatever was held. */
  end(): CodeStreamPiece[];
}

/**
 * Scans the fences of Markdown that arrives in chunks.
 *
 * @example
 * for (const { text, result } of stream.push(chunk)) send(result?.safe === false ? '(code withheld)\n' : text);
 */
export function createCodeStream(options: CodeRuleOptions = {}): CodeStream {
  return streamUnder(ruleSetOf(options));
}

/** Scans the fenced blocks of some Markdown, and nothing else in it. Positions count from the start of each block's code. */
export function scanMarkdown(markdown: string, options: CodeRuleOptions = {}): CodeScanResult {
  return scanMarkdownUnder(markdown, ruleSetOf(options));
}

export function scanMarkdownUnder(markdown: string, rules: RuleSet): CodeScanResult {
  const blocks = extractCodeBlocks(markdown);
  return resultOf(
    blocks.flatMap((block) => violationsIn(block, rules)),
    blocks.length,
  );
}

export function streamUnder(rules: RuleSet): CodeStream {
  let splitter = new FenceSplitter();
  const judged = ({ text, block, tooLong }: Segment): CodeStreamPiece => {
    if (!block) return { text };
    const cause = `the block is longer than ${CODE_LIMITS.fenceChars} characters`;
    return { text, result: resultOf(tooLong ? [pastLimit(cause, block.language)] : violationsIn(block, rules), 1) };
  };
  return {
    push: (chunk) => splitter.push(chunk).map(judged),
    end() {
      const rest = splitter.end();
      splitter = new FenceSplitter();
      return rest.map(judged);
    },
  };
}

function violationsIn({ code, language }: CodeBlock, rules: RuleSet): CodeViolation[] {
  return inspectCode(code, { language }, rules).violations;
}
