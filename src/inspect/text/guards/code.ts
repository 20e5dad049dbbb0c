import { type CodeStreamPiece, createCodeStream } from '../../code/markdown/stream.ts';
import type { CodeRuleOptions } from '../../code/types.ts';
import type { Edit } from '../span.ts';
import type { GuardAction, Step, StepResult, TextFinding } from './guard.ts';

/** Scans fenced code. A violation that only flags is a warning, whatever the action. */
export function codeStep(options: CodeRuleOptions, action: GuardAction): Step {
  const judge = (pieces: CodeStreamPiece[]): StepResult<string> => {
    const findings = new Map<string, TextFinding>();
    let value = '';
    for (const { text, result } of pieces) {
      for (const { ruleId, ruleName, action: own } of result?.violations ?? []) {
        const message = `It holds unsafe code (${ruleName}).`;
        findings.set(ruleId, { ruleId: `code.${ruleId}`, action: own === 'block' ? action : 'warn', message });
      }
      value += result?.safe === false && action === 'rewrite' ? '[REDACTED:code]\n' : text;
    }
    return { value, findings: [...findings.values()] };
  };
  return {
    action,
    run({ value, passage }) {
      const findings: TextFinding[] = [];
      const edits: Edit[] = [];
      for (const { start, end } of passage.leaves) {
        const text = passage.text.slice(start, end);
        if (!text.includes('```') && !text.includes('~~~')) continue;
        const stream = createCodeStream(options);
        const result = judge([...stream.push(text), ...stream.end()]);
        findings.push(...result.findings);
        if (result.value !== text) edits.push({ start, end, text: result.value });
      }
      return { value: edits.length > 0 ? passage.edited(edits) : value, findings };
    },
    open() {
      const stream = createCodeStream(options);
      return { push: (chunk) => judge(stream.push(chunk)), end: () => judge(stream.end()) };
    },
  };
}
