/** Worst first. */
export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;
export type CodeSeverity = (typeof SEVERITIES)[number];

export const ACTIONS = ['block', 'flag'] as const;
export type CodeAction = (typeof ACTIONS)[number];

export const CATEGORIES = [
  'injection',
  'sql-injection',
  'xss',
  'path-traversal',
  'secrets',
  'crypto',
  'deserialization',
  'ssrf',
  'permissions',
  'other',
] as const;
export type CodeCategory = (typeof CATEGORIES)[number];

/** What a rule is about, apart from how it matches. */
export interface CodeRuleInfo {
  id: string;
  name: string;
  description: string;
  category: CodeCategory;
  severity: CodeSeverity;
  /** Takes the place of the severity's action. */
  action?: CodeAction;
  /** Such as `CWE-89`. */
  cwe?: string;
  /** How to fix a violation. */
  hint?: string;
}

/** Finds the matches of a pattern in a text, as `[start, end]`. It lets another engine stand in for `RegExp`. */
export type CodeMatcher = (code: string) => Iterable<[number, number]>;

/** A rule of your own. Its patterns see the raw text, with comments and strings. */
export interface CustomCodeRule extends CodeRuleInfo {
  /** By language. Those under `*` apply to every language. */
  patterns: Record<string, (RegExp | CodeMatcher)[]>;
}

export interface CodeRuleOptions {
  customRules?: CustomCodeRule[] | undefined;
  /** False leaves only `customRules`. */
  includeDefaultRules?: boolean | undefined;
  disabledRules?: string[] | undefined;
  /** By default, `critical` and `high` block, and `medium` and `low` flag. */
  severityActions?: Partial<Record<CodeSeverity, CodeAction>> | undefined;
  /** Hears of rules that are skipped. By default, `console.warn` does. */
  onWarning?: ((message: string) => void) | undefined;
}

export interface CodeSource {
  /** A name or fence tag, such as `python` or `tsx`. By default it is worked out from `filename` or the code. */
  language?: string | null | undefined;
  filename?: string | undefined;
}

export interface CodeViolation {
  ruleId: string;
  ruleName: string;
  category: CodeCategory;
  severity: CodeSeverity;
  /** The code at fault, with secrets masked, and cut short if it is long. */
  matchedText: string;
  language: string | null;
  action: CodeAction;
  /** Counted from 1, as `column` is. */
  line: number;
  column: number;
  /** Offsets into the code that was scanned. */
  start: number;
  end: number;
  cwe?: string;
  hint: string;
}

export interface CodeScanResult {
  /** No violation has the action `block`. */
  safe: boolean;
  /** Worst first, and then in the order of the code. */
  violations: CodeViolation[];
  blocksScanned: number;
  summary: string;
}

/** A fenced block of Markdown. */
export interface CodeBlock {
  /** The text after the opening fence. */
  info: string;
  /** From the first word of `info`, or else from the code. */
  language: string | null;
  code: string;
  /** Offsets into the Markdown, from the opening fence to the end of the closing one. */
  start: number;
  end: number;
}
