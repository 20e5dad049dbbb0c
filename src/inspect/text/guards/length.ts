import type { Passage } from '../passage.ts';
import type { Edit } from '../span.ts';
import type { GuardAction, Step, StepResult, TextFinding } from './guard.ts';

/** Whole characters only, with room for the mark that shows the cut. */
const cut = (text: string, room: number): string =>
  `${text.slice(0, Math.max(0, room - 1)).replace(/[\ud800-\udbff]$/, '')}…`;

/** Data keeps its keys and numbers, and its strings share the room in order. */
function cutStrings({ text, leaves }: Passage, max: number): Edit[] {
  let room = max;
  return leaves.flatMap(({ start, end, role }) => {
    if (role !== 'string') return [];
    const edit = end - start > room ? { start, end, text: cut(text.slice(start, end), room) } : [];
    room = Math.max(0, room - (end - start));
    return edit;
  });
}

export function lengthStep({ min = 0, max = Number.POSITIVE_INFINITY }, action: GuardAction): Step {
  const tooLong: TextFinding = { ruleId: 'length.max', action, message: `It is longer than ${max} characters.` };
  const tooShort: TextFinding = {
    ruleId: 'length.min',
    action: action === 'warn' ? action : 'block',
    message: `It is shorter than ${min} characters.`,
  };
  return {
    action,
    run({ value, passage }) {
      const isText = typeof value === 'string';
      const length = isText
        ? value.length
        : passage.leaves.reduce((sum, { start, end, role }) => sum + (role === 'string' ? end - start : 0), 0);
      if (length <= max) return { value, findings: length < min ? [tooShort] : [] };
      if (action !== 'rewrite') return { value, findings: [tooLong] };
      return { value: isText ? cut(value, max) : passage.edited(cutStrings(passage, max)), findings: [tooLong] };
    },
    open() {
      let length = 0;
      /** The last characters that fit wait, since the mark of a cut may need their room. */
      let held = '';
      const push = (chunk: string): StepResult<string> => {
        const wasOver = length > max;
        length += chunk.length;
        if (action !== 'rewrite') return { value: chunk, findings: length > max && !wasOver ? [tooLong] : [] };
        if (wasOver) return { value: '', findings: [] };
        const text = held + chunk;
        const room = max - (length - text.length);
        const free = length > max ? text.length : Math.max(0, room - 2);
        held = text.slice(free);
        return length > max
          ? { value: cut(text, room), findings: [tooLong] }
          : { value: text.slice(0, free), findings: [] };
      };
      return { push, end: () => ({ value: held, findings: length < min ? [tooShort] : [] }) };
    },
  };
}
