import { randomUUID } from 'node:crypto';
import type { AuditQueries } from './audit-queries.ts';
import { Batcher } from './batcher.ts';
import { type CallWrite, type Written, writeCalls } from './call-writes.ts';
import type { AuditEntry, AuditRow } from './chain.ts';
import { eraseCall, sweep, trim } from './housekeeping.ts';
import { SqlApprovals } from './sql-approvals.ts';
import { SqlDocuments } from './sql-documents.ts';
import { SqlPins } from './sql-pins.ts';
import { SqlSightings } from './sql-sightings.ts';
import { all, auditRows, type Database, get, insert, lock, type Steps } from './steps.ts';
import type { OpenCall, Retention, RowQuery, Store, StreamHead } from './store.ts';

const PAGE = 1000;
/** A second batch is judged and sent while the first waits for the server's disk. */
const REMOTE_LANES = 2;
const SWEEP_EVERY = 1024;
/** A sweep reads whole tables, so a busy store does not start one sooner than this after the last. */
const SWEEP_PAUSE_MS = 60_000;
/** A process that stays open tidies this often, however few rows it adds. */
const QUIET_MS = 3_600_000;

/** The store's rules, on either engine. */
export class SqlStore implements Store {
  readonly audit: AuditQueries;
  readonly approvals: SqlApprovals;
  readonly pins: SqlPins;
  readonly documents: SqlDocuments;
  readonly sightings: SqlSightings;
  readonly #db: Database;
  readonly #now: () => number;
  readonly #writes: Batcher<CallWrite, Written>;
  #retention: Retention | undefined;
  #tidying: Promise<void> | undefined;
  #tidied: number;
  #swept = Number.NEGATIVE_INFINITY;
  #closing: Promise<void> | undefined;

  constructor(db: Database, clock: () => Date) {
    const now = (): number => clock().getTime();
    this.#db = db;
    this.#now = now;
    this.#tidied = now();
    this.#writes = new Batcher((writes) => db.write(() => writeCalls(writes, now())), db.isRemote ? REMOTE_LANES : 1);
    this.approvals = new SqlApprovals(db, now);
    this.pins = new SqlPins(db);
    this.documents = new SqlDocuments(db);
    this.sightings = new SqlSightings(db);
    this.audit = loadedOnUse(async () =>
      (await import('./sql-audit.ts')).sqlAudit(db, now, () => this.#closing !== undefined),
    );
    db.onRecorded = (before, after) => this.#tidyIfDue(before, after);
  }

  retain(retention: Retention): void {
    this.#retention = retention;
  }

  async append(entry: AuditEntry): Promise<void> {
    await this.#writes.add({ entry });
  }

  async open(entry: AuditEntry, call: OpenCall): Promise<OpenCall> {
    return (await this.#writes.add({ entry, opens: call })).earlier ?? call;
  }

  async complete(ticket: string, entry: AuditEntry): Promise<boolean> {
    return (await this.#writes.add({ entry, ends: ticket })).recorded;
  }

  async findOpen(digest: string, callId: string | undefined): Promise<string | undefined> {
    const sql =
      "SELECT ticket FROM open_calls WHERE digest = ? ORDER BY coalesce(call_id, '') = ? DESC, opened DESC LIMIT 1";
    return (await this.#db.read(get<OpenCall>(sql, digest, callId ?? '')))?.ticket;
  }

  async provenanceOf(ticket: string): Promise<string | undefined> {
    return (await this.#db.read(get<OpenCall>('SELECT provenance FROM open_calls WHERE ticket = ?', ticket)))
      ?.provenance;
  }

  async sessionFolder(session: string, folder: string): Promise<string> {
    const known = async (): Promise<string | undefined> =>
      (await this.#db.read(get<{ folder: string }>('SELECT folder FROM sessions WHERE session = ?', session)))?.folder;
    const first = await known();
    if (first !== undefined) return first;
    await this.#db.write(() => insert('sessions', [[session, folder, this.#now()]], 'ON CONFLICT DO NOTHING'));
    return (await known()) ?? folder;
  }

  idleSession(key: string, idleMs: number): Promise<string> {
    return this.#db.write(() => useSession(key, idleMs, this.#now()));
  }

  snapshot<T>(
    use: (rows: (query?: RowQuery) => AsyncIterable<AuditRow>, heads: StreamHead[]) => Promise<T>,
  ): Promise<T> {
    return this.#db.snapshot(async (read) => {
      async function* rows({ newestFirst = false }: RowQuery = {}): AsyncIterable<AuditRow> {
        const sql = `WHERE id ${newestFirst ? '< ? ORDER BY id DESC' : '> ? ORDER BY id'} LIMIT ${PAGE}`;
        for (let from = (newestFirst ? 1 : -1) * Number.MAX_SAFE_INTEGER; ; ) {
          const page = await read(auditRows(sql, from));
          yield* page;
          from = page.at(-1)?.id ?? from;
          if (page.length < PAGE) return;
        }
      }
      return use(rows, await read(all<StreamHead>('SELECT stream, seq, hash FROM streams ORDER BY stream')));
    });
  }

  async erase(call: string): Promise<number> {
    const erased = await this.#db.write(() => eraseCall(call), { slow: true });
    await this.#db.scrub();
    return erased;
  }

  close(): Promise<void> {
    this.#closing ??= this.#writes
      .settled()
      .then(() => this.#tidying)
      .then(() => this.#db.close());
    return this.#closing;
  }

  /** Fewer, larger trims cost less, and a large record hardly notices the rows that wait for one. */
  #trimEvery({ maxRows }: Retention): number {
    return this.#db.isRemote || maxRows >= 100_000 ? 512 : 64;
  }

  #tidyIfDue(before: number, after: number): void {
    const [retention, now] = [this.#retention, this.#now()];
    const isDue = (every: number): boolean =>
      Math.floor(before / every) < Math.floor(after / every) || now - this.#tidied > QUIET_MS;
    if (!retention || this.#tidying || !isDue(this.#trimEvery(retention))) return;
    const sweeps = isDue(SWEEP_EVERY) && now - this.#swept > SWEEP_PAUSE_MS;
    this.#tidied = now;
    if (sweeps) this.#swept = now;
    this.#tidying = Promise.resolve()
      .then(() => this.#db.write(() => trim(retention, now), { slow: true }))
      .then(() => (sweeps ? this.#db.write(() => sweep(retention, now), { slow: true }) : undefined))
      // The call that set it off is already recorded, and the next turn makes up for this one.
      .catch(() => {})
      .finally(() => {
        this.#tidying = undefined;
      });
  }
}

function* useSession(key: string, idleMs: number, now: number): Steps<string> {
  yield* lock('session', key);
  const sql = 'SELECT session FROM idle_sessions WHERE key = ? AND used > ?';
  const session = (yield* get<{ session: string }>(sql, key, Math.floor(now - idleMs)))?.session ?? randomUUID();
  yield* insert(
    'idle_sessions',
    [[key, session, now]],
    'ON CONFLICT (key) DO UPDATE SET session = excluded.session, used = excluded.used',
  );
  return session;
}

/** A hook never queries, so it does not load the code that does. */
function loadedOnUse(load: () => Promise<AuditQueries>): AuditQueries {
  let loading: Promise<AuditQueries> | undefined;
  const queries = (): Promise<AuditQueries> => {
    loading ??= load();
    return loading;
  };
  return {
    calls: async (filter, page) => (await queries()).calls(filter, page),
    timeline: async (filter, page) => (await queries()).timeline(filter, page),
    call: async (id) => (await queries()).call(id),
    summary: async (filter, bucketMs) => (await queries()).summary(filter, bucketMs),
    sessions: async (query) => (await queries()).sessions(query),
    feed: async (page) => (await queries()).feed(page),
    backlog: async () => (await queries()).backlog(),
    catchUp: async () => (await queries()).catchUp(),
  };
}
