import type { CodeAction } from '../../inspect/code/types.ts';
import type { Rule } from './rule.ts';

const onViolation =
  (action: CodeAction): Rule['onEffect'] =>
  (effect) => {
    if (effect.kind !== 'violation' || effect.action !== action) return undefined;
    const what = effect.path === undefined ? 'run unsafe code' : `add unsafe code to ${effect.path}`;
    return `${what}, at line ${effect.line}: ${effect.text.replace(/\.$/, '')}`;
  };

const write = (file_path: string, content: string) => ({ tool: 'Write', args: { file_path, content } });

export const CODE_RULES: Rule[] = [
  {
    id: 'code.violation',
    summary: 'Add code with a blocking violation, such as SQL built by concatenation or a hardcoded key',
    decisions: ['review', 'deny', 'deny'],
    hint: 'Fix the code as the message says, and write it again.',
    onEffect: onViolation('block'),
    examples: {
      match: [write('app.py', 'eval(text)\n'), 'cat > app.js <<EOF\nbox.innerHTML = name\nEOF'],
      noMatch: [write('app.py', 'model.eval()\n'), write('STYLE.md', 'Never call eval(text).\n')],
    },
  },
  {
    id: 'code.flagged',
    summary: 'Add code with a violation that is only flagged, such as a predictable temporary file',
    decisions: ['allow', 'allow', 'allow'],
    hint: 'Fix the code as the message says, and write it again.',
    onEffect: onViolation('flag'),
    examples: { match: [write('app.py', 'open("/tmp/out", "w")\n')], noMatch: [write('app.py', 'eval(text)\n')] },
  },
  {
    id: 'code.uninspected',
    summary: 'Run inline code that is not inspected: in a language such as Lua, from a file, or on another machine',
    decisions: ['allow', 'review', 'deny'],
    hint: 'Let a person read the code.',
    onEffect: (effect) =>
      effect.kind === 'code' && !effect.inspected
        ? `run ${effect.language ?? 'some'} code that is not inspected`
        : undefined,
    examples: { match: ['lua -e "print(1)"'], noMatch: ['python3 -c "print(1)"'] },
  },
];
