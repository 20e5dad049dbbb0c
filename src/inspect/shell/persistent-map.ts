const WIDTH = 64;

type Bucket<T> = readonly { key: string; value: T }[];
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
    return valueIn(this.#branches[slot >> 6]?.[slot % WIDTH], key);
  }

  with(key: string, value: T | undefined): PersistentMap<T> {
    const slot = slotOf(key);
    const branches = this.#branches.slice();
    const branch = branches[slot >> 6]?.slice() ?? [];
    const bucket = branch[slot % WIDTH]?.filter((entry) => entry.key !== key) ?? [];
    if (value !== undefined) bucket.push({ key, value });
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
        for (const key of new Set([...(a ?? []), ...(b ?? [])].map((entry) => entry.key))) {
          if (valueIn(a, key) !== valueIn(b, key)) keys.push(key);
        }
      }
    }
    return keys;
  }
}

function valueIn<T>(bucket: Bucket<T> | undefined, key: string): T | undefined {
  return bucket?.find((entry) => entry.key === key)?.value;
}

function slotOf(key: string): number {
  let hash = 0;
  for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ key.charCodeAt(i), 0x01000193);
  return Math.imul(hash, 0x9e3779b1) >>> 20;
}
