const WIDTH = 64;

type Bucket<T> = ReadonlyMap<string, T>;
type Branch<T> = readonly (Bucket<T> | undefined)[];

/** An immutable map whose copies share most of their storage, so that each branch of a script can keep its own. */
export class PersistentMap<T> {
  readonly #branches: readonly (Branch<T> | undefined)[];

  constructor(branches: readonly (Branch<T> | undefined)[] = []) {
    this.#branches = branches;
  }

  get(key: string): T | undefined {
    if (this.#branches.length === 0) return undefined;
    const slot = slotOf(key);
    return this.#branches[slot >> 6]?.[slot % WIDTH]?.get(key);
  }

  with(key: string, value: T | undefined): PersistentMap<T> {
    const slot = slotOf(key);
    const branches = this.#branches.slice();
    const branch = branches[slot >> 6]?.slice() ?? [];
    const bucket = new Map(branch[slot % WIDTH]);
    if (value === undefined) bucket.delete(key);
    else bucket.set(key, value);
    branch[slot % WIDTH] = bucket;
    branches[slot >> 6] = branch;
    return new PersistentMap(branches);
  }

  /** The keys whose values are not the same object in both maps. */
  differingKeys(other: PersistentMap<T>): string[] {
    const keys: string[] = [];
    for (let i = 0; i < WIDTH && this !== other; i++) {
      const [mine, theirs] = [this.#branches[i], other.#branches[i]];
      for (let j = 0; j < WIDTH && mine !== theirs; j++) {
        const [a, b] = [mine?.[j], theirs?.[j]];
        if (a === b) continue;
        for (const key of new Set([...(a?.keys() ?? []), ...(b?.keys() ?? [])])) {
          if (a?.get(key) !== b?.get(key)) keys.push(key);
        }
      }
    }
    return keys;
  }
}

function slotOf(key: string): number {
  let hash = 0;
  for (let i = 0; i < key.length; i++) hash = (Math.imul(hash, 31) + key.charCodeAt(i)) | 0;
  return Math.imul(hash, 0x9e3779b1) >>> 20;
}
