/**
 * Says whether a pattern could match at a place, without compiling it. Compiling costs up to a millisecond for each
 * pattern, which a hook would pay on every call, and nearly every cue in ordinary text fails within a word or two.
 */

/** The first and the last place that a match may have got to. Nothing means that it has failed. */
type Reach = [first: number, last: number] | undefined;

/** A gap, a bracket or a bar, a run of letters, or any one character. Each comes with its repeat. */
const TOKEN = /~\d+ |\(\?<?[:=!]|\||[a-z']+(?![?*+{])|(?:\[(?:\\.|[^\]\\])*\]|\\.|.)(?:[?*+]|\{[\d,]+\})?/g;
const SPACE = /\s*/y;
const WORD = /\s*\S*\s*/y;

const either = (a: Reach, b: Reach): Reach => (a && b ? [Math.min(a[0], b[0]), Math.max(a[1], b[1])] : (a ?? b));

function past(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : from;
}

function mostRepeats(token: string): number {
  if (token.endsWith('}')) return Number(/(\d+)\}$/.exec(token)?.[1] ?? Number.POSITIVE_INFINITY);
  return token.length > 1 && '*+'.includes(token.slice(-1)) ? Number.POSITIVE_INFINITY : 1;
}

function step(token: string, text: string, reach: [number, number]): Reach {
  const first = reach[0];
  const last = reach[1];
  const head = token.charAt(0);
  if (token === '\\b') return reach;
  if (head === ' ' || token.startsWith('\\s')) {
    const end = past(SPACE, text, last);
    if (token !== ' ') return [first, end];
    return end > first ? [first + 1, end] : undefined;
  }
  if (head === '~' || token === '\\w+') {
    let end = last;
    for (let words = head === '~' ? Number(token.slice(1)) : 1; words > 0; words--) end = past(WORD, text, end);
    return [first, end];
  }
  if ('[\\.^$'.includes(head) || '?*+}'.includes(token.slice(-1))) return [first, last + mostRepeats(token)];
  const window = text.slice(first, last + token.length);
  const at = window.indexOf(token);
  return at < 0 ? undefined : [first + at + token.length, first + window.lastIndexOf(token) + token.length];
}

/** It reads the notation of the injection patterns. It may say yes wrongly, and never says no wrongly. */
export function roughMatcher(pattern: string): (text: string, at: number) => boolean {
  const tokens = pattern.match(TOKEN) ?? [];
  let next = 0;

  /** Reads alternatives as far as their closing bracket. */
  function choice(text: string, entry: Reach, isOutermost = false): Reach {
    let exits: Reach;
    let reach = entry;
    for (let token = tokens[next++]; token && token[0] !== ')'; token = tokens[next++]) {
      if (token === '|') {
        exits = either(exits, reach);
        reach = entry;
      } else if (token === '(?:') reach = group(text, reach);
      // What a pattern only looks at is taken to hold.
      else if (token[0] === '(') choice(text, undefined);
      else reach &&= step(token, text, reach);
      if (reach) continue;
      if (isOutermost) break;
      skipAlternative();
    }
    return either(exits, reach);
  }

  function skipAlternative(): void {
    for (let depth = 0; next < tokens.length; next++) {
      const head = tokens[next]?.[0];
      if (depth === 0 && (head === '|' || head === ')')) return;
      if (head === '(') depth++;
      else if (head === ')') depth--;
    }
  }

  function group(text: string, entry: Reach): Reach {
    const start = next;
    let latest = choice(text, entry);
    const closing = tokens[next - 1] ?? '';
    if (closing === ')' || !entry) return latest;
    const repeats = mostRepeats(closing);
    if (!Number.isFinite(repeats)) return [entry[0], text.length];
    let reach = either(entry, latest);
    for (let round = 1; latest && round < repeats; round++) {
      next = start;
      latest = choice(text, latest);
      reach = either(reach, latest);
    }
    return reach;
  }

  return (text, at) => {
    next = 0;
    return choice(text, [at, at], true) !== undefined;
  };
}
