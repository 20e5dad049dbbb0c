import { randomUUID } from 'node:crypto';
import type { PreparedCall } from '../core/call.ts';
import { digestOf } from '../core/digest.ts';
import type { Seen, Source } from '../core/flow.ts';
import { printable, truncate } from '../core/text.ts';
import type { Masker } from '../inspect/text/mask.ts';
import { sourcesOf } from '../policy/flow-sources.ts';
import type { Policy } from '../policy/policy.ts';
import type { SessionName } from '../store/sightings.ts';
import type { Judgement } from './judgement.ts';
import type { Recorder } from './recorder.ts';

const NAMED_CHARS = 100;
const TELLING_ARGUMENT = /^(?:command|cmd|url|uri|query|sql|prompt|(?:\w+_)?path|name|id)$/;

/** What a call's result will give to its session. It is masked, so it can wait in the store for that result. */
export interface Provenance {
  session: SessionName;
  call: string;
  sources: Source[];
}

interface MemoryParts {
  policy: Policy;
  recorder: Recorder;
  masker: Masker;
  /** Asking what a session has seen must not create a store. */
  hasStore(): boolean;
  /** The session of calls that name none. The default is the life of this gate. */
  unnamedSession: string | undefined;
}

export function nameOfCall({ tool, args, origin }: PreparedCall, masker: Masker): string {
  const telling = Object.keys(args).find((name) => TELLING_ARGUMENT.test(name) && typeof args[name] === 'string');
  const detail = telling === undefined ? '' : ` ${args[telling]}`;
  return printable(truncate(masker.text(`${tool}${origin ? ` of ${origin.server}` : ''}${detail}`), NAMED_CHARS));
}

/** What each session has seen, kept in the store so that every process and door shares it. */
export class SessionMemory {
  readonly #parts: MemoryParts;
  #unnamed: string | undefined;
  /** Nearly every call is in the same session as the one before it. */
  #last: { user: string; session: string; name: SessionName } | undefined;

  constructor(parts: MemoryParts) {
    this.#parts = parts;
    this.#unnamed = parts.unnamedSession;
  }

  async seen(call: PreparedCall): Promise<Seen> {
    const { recorder, hasStore } = this.#parts;
    return hasStore() ? (await recorder.store()).sightings.seen(this.#nameOf(call).key) : {};
  }

  provenanceOf({ call, verdict, masker }: Judgement): Provenance {
    const { policy } = this.#parts;
    return {
      session: this.#nameOf(call),
      call: nameOfCall(call, masker),
      sources: [...sourcesOf({ policy, call, effects: verdict.effects })],
    };
  }

  /** Rejects if it cannot be stored. */
  async note({ session, call, sources }: Provenance): Promise<void> {
    if (sources.length === 0) return;
    const { sightings } = await this.#parts.recorder.store();
    const seen = await sightings.seen(session.key);
    if (sources.every((source) => seen[source])) return;
    const time = new Date().toISOString();
    await sightings.add(session, Object.fromEntries(sources.map((source) => [source, { call, time }])));
  }

  #nameOf(call: PreparedCall): SessionName {
    const { policy, masker } = this.#parts;
    const { user } = call;
    const session = this.sessionOf(call);
    if (this.#last?.user !== user || this.#last.session !== session) {
      const name = {
        key: digestOf([user, session]),
        session: masker.text(session),
        user: masker.text(user),
        workspace: masker.text(policy.places.layout.workspace[0] ?? call.cwd),
      };
      this.#last = { user, session, name };
    }
    return this.#last.name;
  }

  sessionOf({ session }: PreparedCall): string {
    if (session !== undefined) return session;
    this.#unnamed ??= randomUUID();
    return this.#unnamed;
  }
}
