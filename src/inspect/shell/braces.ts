import type { BraceExpansionPart } from './syntax.ts';

/** A longer sequence is followed as one unknown number. */
const LONGEST_SEQUENCE = 32;

/** The source text of each choice in `{a,b}` or `{1..3}`, or `undefined` if the braces are plain text. */
export function braceChoices(part: BraceExpansionPart): string[] | undefined {
  const inner = part.text.slice(1, -1);
  const choices = splitAtCommas(inner);
  return choices.length > 1 ? choices : sequence(inner);
}

function splitAtCommas(text: string): string[] {
  const choices: string[] = [];
  let start = 0;
  let depth = 0;
  let quote = '';
  for (let i = 0; i < text.length; i++) {
    const char = text.charAt(i);
    if (char === '\\' && quote !== "'") i++;
    else if (quote) quote = char === quote ? '' : quote;
    else if ('\'"`'.includes(char)) quote = char;
    else if (char === '{' || char === '(') depth++;
    else if (char === '}' || char === ')') depth--;
    else if (char === ',' && depth === 0) {
      choices.push(text.slice(start, i));
      start = i + 1;
    }
  }
  return [...choices, text.slice(start)];
}

function sequence(text: string): string[] | undefined {
  const match = /^(?:(-?\d+)\.\.(-?\d+)|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d+))?$/.exec(text);
  if (!match) return undefined;
  const [, firstNumber, lastNumber = '', firstLetter = '', lastLetter = '', stride] = match;
  const first = firstNumber ? Number(firstNumber) : firstLetter.charCodeAt(0);
  const last = firstNumber ? Number(lastNumber) : lastLetter.charCodeAt(0);
  const step = (Number(stride) || 1) * (last < first ? -1 : 1);
  const count = Math.floor((last - first) / step) + 1;
  if (!(count <= LONGEST_SEQUENCE)) return ['${RANDOM}'];
  const padded = /^0\d/.test(firstNumber ?? '') || /^0\d/.test(lastNumber);
  const width = padded ? Math.max(firstNumber?.length ?? 0, lastNumber.length) : 0;
  return Array.from({ length: count }, (_, index) =>
    firstNumber ? String(first + index * step).padStart(width, '0') : `\\${String.fromCharCode(first + index * step)}`,
  );
}
