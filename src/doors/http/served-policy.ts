import type { Logger } from 'pino';
import { messageOf } from '../../core/errors.ts';
import type { Door } from '../../gate/admission.ts';
import type { Observer } from '../../gate/api.ts';
import { Pipeline } from '../../gate/gate.ts';
import type { LoadedPolicy, PolicyRequest } from '../../gate/load-policy.ts';
import type { Machine } from '../../gate/machine.ts';
import type { Store } from '../../store/store.ts';
import { LivePolicy } from '../mcp/live-policy.ts';
import type { Metrics } from './metrics.ts';

interface Parts {
  request: PolicyRequest;
  machine: Machine;
  store: Store;
  log: Logger;
  metrics: Metrics;
}

/** The policy in force, with its pipeline. A new one takes over only if it loads; a request keeps the one it began with. */
export class ServedPolicy {
  loaded: LoadedPolicy;
  pipeline: Pipeline;
  /** Why the files are not the policy in force, if they are not. */
  mistake: string | undefined;
  readonly #parts: Parts;
  #live: LivePolicy;
  #changing: Promise<unknown> = Promise.resolve();

  private constructor(parts: Parts, live: LivePolicy) {
    this.#parts = parts;
    this.#live = live;
    this.loaded = live.loaded;
    this.pipeline = this.#newPipeline();
  }

  static async open(parts: Parts): Promise<ServedPolicy> {
    return new ServedPolicy(parts, await openLive(parts));
  }

  /** Loads the policy if its files have changed. */
  follow(): Promise<boolean> {
    return this.#change(() => this.#live.refresh(), false);
  }

  /** Returns whether the policy loaded. */
  reload(): Promise<boolean> {
    return this.#change(async () => {
      this.#live = await openLive(this.#parts);
    }, true);
  }

  #change(load: () => Promise<void>, wasAsked: boolean): Promise<boolean> {
    const { log, metrics } = this.#parts;
    const change = async (): Promise<boolean> => {
      const before = { digest: this.loaded.digest, mistake: this.mistake };
      try {
        await load();
        if (this.#live.loaded !== this.loaded) {
          this.loaded = this.#live.loaded;
          this.pipeline = this.#newPipeline();
        }
        this.mistake = undefined;
      } catch (error) {
        this.mistake = messageOf(error);
      }
      const { mistake, loaded } = this;
      if (wasAsked || mistake !== before.mistake || loaded.digest !== before.digest) {
        metrics.reloaded(mistake === undefined ? 'loaded' : 'failed');
        if (mistake === undefined) log.info({ policy: loaded.digest }, 'The policy was reloaded.');
        else log.error({ policy: loaded.digest, mistake }, 'The new policy has a mistake, so the old one stays.');
      }
      return mistake === undefined;
    };
    const changed = this.#changing.then(change);
    this.#changing = changed;
    return changed;
  }

  /** One for the service's own agents, whose decisions pass no route that would count them. */
  pipelineFor(door: Door): Pipeline {
    const { metrics } = this.#parts;
    return this.#newPipeline(door, { onPolicyDecision: ({ verdict }) => metrics.decided(door.name, verdict) });
  }

  /** Nobody closes a pipeline, since they all share the service's store. */
  #newPipeline(door: Door = { name: 'http', staysOpen: true }, observer: Observer = {}): Pipeline {
    const { request, machine, store, log } = this.#parts;
    return new Pipeline({
      // The live policy has told its notices, each once.
      loaded: { ...this.loaded, notices: [] },
      machine,
      cwd: request.folders[0],
      openStore: async () => store,
      door,
      options: { observers: [{ ...observer, onNotice: ({ message }) => log.warn(message) }] },
    });
  }
}

function openLive({ request, machine, log }: Parts): Promise<LivePolicy> {
  return LivePolicy.open(request, machine, (message) => log.warn(message));
}
