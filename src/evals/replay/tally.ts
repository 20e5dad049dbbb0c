import { STRICTNESS } from '../../core/verdict.ts';
import type { Doubt, ReplayedCall, ReplayGroup, ReplayReport } from './api.ts';

const CAUSES_KEPT = 10;

type Counted = { calls: number; examples: ReplayedCall[] };

const largestFirst = <Group extends Counted>(groups: Map<string, Group>): Group[] =>
  [...groups.values()].sort((a, b) => b.calls - a.calls);

/** Counts a replay. It keeps a few examples of each group, and nothing else of any call. */
export class Tally {
  calls = 0;
  erased = 0;
  readonly #examples: number;
  readonly #counts = { stricter: 0, looser: 0, unenforced: 0, uncertain: 0, unreadable: 0 };
  readonly #changes = new Map<string, ReplayGroup>();
  readonly #unenforced = new Map<string, ReplayGroup>();
  readonly #doubts = new Map<string, Counted & { doubt: Doubt }>();
  readonly #causes = new Set<string>();
  readonly #notices = new Set<string>();

  constructor(examples: number) {
    this.#examples = examples;
  }

  addChange(call: ReplayedCall): void {
    this.#counts[STRICTNESS[call.to] > STRICTNESS[call.from] ? 'stricter' : 'looser']++;
    this.#addByRule(this.#changes, call);
  }

  addUnenforced(call: ReplayedCall): void {
    this.#counts.unenforced++;
    this.#addByRule(this.#unenforced, call);
  }

  addUncertain(call: ReplayedCall): void {
    this.#counts.uncertain++;
    for (const doubt of call.doubts) this.#add(this.#doubts, doubt, { doubt, calls: 0, examples: [] }, call);
  }

  addUnreadable(cause: string): void {
    this.#counts.unreadable++;
    if (this.#causes.size < CAUSES_KEPT) this.#causes.add(cause);
  }

  addNotice(message: string): void {
    if (this.#notices.size < CAUSES_KEPT) this.#notices.add(message);
  }

  report(): ReplayReport {
    const { stricter, looser, unenforced, uncertain, unreadable } = this.#counts;
    return {
      version: 1,
      calls: this.calls,
      changed: stricter + looser,
      stricter,
      looser,
      changes: largestFirst(this.#changes),
      unenforced: { calls: unenforced, groups: largestFirst(this.#unenforced) },
      uncertain: { calls: uncertain, groups: largestFirst(this.#doubts) },
      unreadable: { records: unreadable, causes: [...this.#causes] },
      erased: this.erased,
      notices: [...this.#notices],
    };
  }

  #addByRule(groups: Map<string, ReplayGroup>, call: ReplayedCall): void {
    const { from, to } = call;
    for (const rule of call.rules) {
      const empty = { rule, from, to, calls: 0, uncertain: 0, examples: [] };
      const group = this.#add(groups, `${from} ${to} ${rule}`, empty, call);
      if (call.doubts.length > 0) group.uncertain++;
    }
  }

  #add<Group extends Counted>(
    groups: Map<string, Group>,
    key: string,
    empty: NoInfer<Group>,
    call: ReplayedCall,
  ): Group {
    const group = groups.get(key) ?? empty;
    groups.set(key, group);
    group.calls++;
    if (group.examples.length < this.#examples && group.examples.every((other) => other.call !== call.call))
      group.examples.push(call);
    return group;
  }
}
