import { toolboxOf } from '../policy/sections/tools.ts';
import type { ToolOptions } from './api.ts';
import { defineTool, text } from './arguments.ts';
import { calculate } from './calculator/calculate.ts';
import { CONSTANTS, FUNCTIONS } from './calculator/functions.ts';
import { CALCULATOR_LIMITS } from './calculator/limits.ts';
import { searchTool } from './corpus.ts';
import type { Toolset } from './tool.ts';
import type { ToolHost } from './toolsets.ts';

function countOf(pattern: RegExp, source: string): number {
  let count = 0;
  while (pattern.test(source)) count++;
  return count;
}

/** The tools whose answers depend on nothing but their arguments and the corpus. */
export function textTools(host: ToolHost, { corpus }: ToolOptions): Toolset {
  const calculator = defineTool({
    name: 'calculate',
    description:
      'Evaluates arithmetic as Python does, with exact integers: + - * / // % **, parentheses, the constants ' +
      `${[...CONSTANTS.keys()].join(', ')}, and the functions ${[...FUNCTIONS.keys()].join(', ')}.`,
    readOnly: true,
    required: { expression: text('Such as (3 + 4) * 2**10 or round(sqrt(2), 3).', CALCULATOR_LIMITS.chars) },
    run: ({ expression }) => calculate(expression),
  });
  const wordCount = defineTool({
    name: 'word_count',
    description: 'Counts the words, characters and lines of a text. A word is whatever stands between spaces.',
    readOnly: true,
    required: { text: text('The text.') },
    run: ({ text: source }) => ({
      words: countOf(/\S+/g, source),
      characters: source.length - countOf(/[\u{10000}-\u{10ffff}]/gu, source),
      lines: countOf(/\r\n?|\n|[^\r\n]$/g, source),
    }),
  });
  const hasCorpus = corpus !== undefined || toolboxOf(host.policy.document).corpus.length > 0;
  return { tools: [calculator, wordCount, ...(hasCorpus ? [searchTool(host, corpus)] : [])] };
}
