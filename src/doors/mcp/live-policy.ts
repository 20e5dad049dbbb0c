import { statSync } from 'node:fs';
import { type LoadedPolicy, loadPolicy, type PolicyRequest } from '../../gate/load-policy.ts';
import { type Machine, projectRoot } from '../../gate/machine.ts';

/** A policy that follows its files, for a process that outlives an edit to them. */
export class LivePolicy {
  /** The last that loaded. */
  loaded: LoadedPolicy;
  readonly #load: () => Promise<LoadedPolicy>;
  /** Where a new policy, or a change of trust, would appear. */
  readonly #folders: string[];
  #stamp: string;
  #loading: Promise<void> = Promise.resolve();

  private constructor(loaded: LoadedPolicy, load: () => Promise<LoadedPolicy>, folders: string[]) {
    this.loaded = loaded;
    this.#load = load;
    this.#folders = [...new Set(folders)];
    this.#stamp = this.#stampNow();
  }

  static async open(request: PolicyRequest, machine: Machine, warn: (message: string) => void): Promise<LivePolicy> {
    let told: string[] = [];
    const load = async (): Promise<LoadedPolicy> => {
      const loaded = await loadPolicy(request, machine);
      for (const notice of loaded.notices) if (!told.includes(notice)) warn(notice);
      told = loaded.notices;
      return loaded;
    };
    const [cwd] = request.folders;
    const root = request.policy === undefined ? projectRoot(cwd, machine) : undefined;
    return new LivePolicy(await load(), load, [machine.state, ...(root ? [cwd, root] : [])]);
  }

  /** Rejects for as long as the policy has a mistake. */
  refresh(): Promise<void> {
    const stamp = this.#stampNow();
    if (stamp === this.#stamp) return this.#loading;
    this.#stamp = stamp;
    const reload = async (): Promise<void> => {
      try {
        this.loaded = await this.#load();
      } catch (error) {
        // The mistake may be in a file that the last policy did not use.
        this.#stamp = '';
        throw error;
      }
    };
    this.#loading = this.#loading.then(reload, reload);
    return this.#loading;
  }

  #stampNow(): string {
    return [...this.#folders, ...this.loaded.files]
      .map((path) => {
        const stats = statSync(path, { throwIfNoEntry: false });
        return `${stats?.ino}:${stats?.size}:${stats?.ctimeMs}`;
      })
      .join();
  }
}
