export { extractCodeBlocks } from './inspect/code/markdown/blocks.ts';
export {
  type CodeStream,
  type CodeStreamPiece,
  createCodeStream,
  scanMarkdown,
} from './inspect/code/markdown/stream.ts';
export { scanCode } from './inspect/code/scan.ts';
export type {
  CodeAction,
  CodeBlock,
  CodeCategory,
  CodeRuleOptions,
  CodeScanResult,
  CodeSeverity,
  CodeSource,
  CodeViolation,
  CustomCodeRule,
} from './inspect/code/types.ts';
