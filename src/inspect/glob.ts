/**
 * Glob matching for patterns that an agent or a repository supplies. It never backtracks past the last star, so the
 * cost is at most pattern length times text length.
 */

/** Matches a whole text. `*` is any run, `?` one character, `[a-z]` a class, and `\` escapes. */
export function matchesWildcard(pattern: string, text: string): boolean {
  let p = 0;
  let t = 0;
  let afterStar = -1;
  let starText = 0;
  while (t < text.length) {
    if (pattern[p] === '*') {
      afterStar = ++p;
      starText = t;
      continue;
    }
    const next = matchOne(pattern, p, text.charAt(t));
    if (next >= 0) {
      p = next;
      t++;
    } else if (afterStar >= 0) {
      p = afterStar;
      t = ++starText;
    } else {
      return false;
    }
  }
  while (pattern[p] === '*') p++;
  return p === pattern.length;
}

/** The index after the pattern item at `at` if it matches `char`, else -1. */
function matchOne(pattern: string, at: number, char: string): number {
  const item = pattern[at];
  if (item === '?') return at + 1;
  if (item === '\\' && at + 1 < pattern.length) return pattern[at + 1] === char ? at + 2 : -1;
  if (item === '[') {
    const negated = pattern[at + 1] === '!' || pattern[at + 1] === '^';
    const start = at + (negated ? 2 : 1);
    // A named class such as [[:alpha:]] is taken to match anything.
    const named = pattern.startsWith('[:', start) ? pattern.indexOf(':]]', start) : -1;
    if (named >= 0) return named + 3;
    const end = pattern.indexOf(']', start + 1);
    if (end >= 0) return inClass(pattern.slice(start, end), char) !== negated ? end + 1 : -1;
  }
  return item === char ? at + 1 : -1;
}

function inClass(members: string, char: string): boolean {
  for (let i = 0; i < members.length; i++) {
    const isRange = members[i + 1] === '-' && i + 2 < members.length;
    if (isRange ? members.charAt(i) <= char && char <= members.charAt(i + 2) : members[i] === char) return true;
    if (isRange) i += 2;
  }
  return false;
}

/** Matches a path name by name. `**` is any number of names, or none. */
export function matchesPath(pattern: string, path: string): boolean {
  const patterns = pattern.split('/');
  const parts = path.split('/');
  let p = 0;
  let t = 0;
  let afterStar = -1;
  let starPart = 0;
  while (t < parts.length) {
    const current = patterns[p];
    if (current === '**') {
      afterStar = ++p;
      starPart = t;
    } else if (current !== undefined && matchesWildcard(current, parts[t] ?? '')) {
      p++;
      t++;
    } else if (afterStar >= 0) {
      p = afterStar;
      t = ++starPart;
    } else {
      return false;
    }
  }
  while (patterns[p] === '**') p++;
  return p === patterns.length;
}

export function escapeGlob(text: string): string {
  return text.replace(/[*?[\\]/g, '\\$&');
}

/** Spells out `{a,b}` groups. Returns `undefined` past `limit` patterns. */
export function expandAlternatives(pattern: string, limit = 256): string[] | undefined {
  const done: string[] = [];
  const pending = [pattern];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = /\{([^{},]*,[^{}]*)\}/.exec(next);
    if (!group) done.push(next);
    for (const choice of group?.[1]?.split(',') ?? []) {
      pending.push(next.slice(0, group?.index) + choice + next.slice((group?.index ?? 0) + (group?.[0].length ?? 0)));
    }
    if (done.length + pending.length > limit) return undefined;
  }
  return done.reverse();
}
