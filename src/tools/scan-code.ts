import { scanMarkdownUnder } from '../inspect/code/markdown/stream.ts';
import { ruleSetOf, scanCodeUnder } from '../inspect/code/scan.ts';
import type { CodeRuleOptions, CodeScanResult } from '../inspect/code/types.ts';
import { type Tool, ToolError } from './tool.ts';

/** More would only fill the model's context. The summary counts them all. */
const RETURNED_VIOLATIONS = 100;
const STARTS_WITH_FENCE = /^\s{0,99}(```|~~~)/;

/** The `scan_code` tool, with which a model checks code before it writes, runs or shows it. */
export function createScanCodeTool(options: CodeRuleOptions = {}): Tool<CodeScanResult> {
  const rules = ruleSetOf(options);
  return {
    name: 'scan_code',
    description:
      'Check source code for injection, XSS, path traversal, hardcoded secrets and other security flaws, without ' +
      'running it. Each violation has a line and a hint for fixing it.',
    inputSchema: {
      type: 'object',
      properties: {
        code: { type: 'string', description: 'A whole file or a fragment.' },
        language: { type: 'string', description: 'Such as python, typescript, sql or bash. By default it is guessed.' },
        filename: { type: 'string', description: 'The name of the file that the code is for.' },
      },
      required: ['code'],
    },
    async execute(args) {
      const code = textIn(args, 'code');
      if (code === undefined) throw new ToolError('argument', 'Give the code to scan in "code".');
      const source = { language: textIn(args, 'language'), filename: textIn(args, 'filename') };
      const result = STARTS_WITH_FENCE.test(code)
        ? scanMarkdownUnder(code, rules, source)
        : scanCodeUnder(code, source, rules);
      return { ...result, violations: result.violations.slice(0, RETURNED_VIOLATIONS) };
    },
  };
}

function textIn(args: Record<string, unknown>, key: string): string | undefined {
  const value = args[key] ?? undefined;
  if (value === undefined || typeof value === 'string') return value;
  throw new ToolError('argument', `"${key}" must be a string.`);
}
