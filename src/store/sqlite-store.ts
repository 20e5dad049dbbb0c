import { randomUUID } from 'node:crypto';
import { messageOf, SallyportError } from '../core/errors.ts';
import { type AuditEntry, type AuditRow, GENESIS, nextRow } from './chain.ts';
import { scannedAudit } from './scanned-audit.ts';
import { SqliteApprovals } from './sqlite-approvals.ts';
import { SqliteDatabase } from './sqlite-database.ts';
import { SqliteDocuments } from './sqlite-documents.ts';
import { SqlitePins } from './sqlite-pins.ts';
import { SqliteSightings } from './sqlite-sightings.ts';
import type { OpenCall, Retention, RowQuery, Store, StreamHead } from './store.ts';

const DAY = 86_400_000;
const PAGE = 1000;
/** Housekeeping runs on every so many rows, and removes a bounded number, so that no one call pays much for it. */
const TIDY_EVERY = 64;
const TIDY_ROWS = 5000;

/** The driver cuts text at a NUL and aborts on bad UTF-8, so a row that may have been altered is read as bytes. */
const ROW_AS_BYTES = `CAST(json_object('seq', CAST(seq AS NUMERIC), ${'stream time type call payload salt digest previous hash'
  .split(' ')
  .map((column) => `'${column}', CAST(${column} AS TEXT)`)
  .join()}) AS BLOB)`;

export interface SqliteOptions {
  /** SQLite has one write lock anyway, so the processes on one machine share a stream. */
  stream?: string;
  now?: () => Date;
}

export async function openSqliteStore(path: string, options: SqliteOptions = {}): Promise<Store> {
  try {
    return new SqliteStore(await SqliteDatabase.open(path), options);
  } catch (cause) {
    throw new SallyportError('store', `The store ${path} cannot be opened: ${messageOf(cause)}`, { cause });
  }
}

class SqliteStore implements Store {
  readonly approvals: SqliteApprovals;
  readonly audit = scannedAudit(this);
  readonly pins: SqlitePins;
  readonly documents: SqliteDocuments;
  readonly sightings: SqliteSightings;
  readonly #db: SqliteDatabase;
  readonly #stream: string;
  readonly #now: () => Date;
  #retention: Retention | undefined;

  constructor(db: SqliteDatabase, { stream = 'local', now = () => new Date() }: SqliteOptions) {
    this.#db = db;
    this.#stream = stream;
    this.#now = now;
    this.approvals = new SqliteApprovals(
      db,
      (entry) => this.#record(entry),
      () => now().getTime(),
    );
    this.pins = new SqlitePins(db);
    this.documents = new SqliteDocuments(db);
    this.sightings = new SqliteSightings(db, (entry) => this.#record(entry));
  }

  retain(retention: Retention): void {
    this.#retention = retention;
  }

  async append(entry: AuditEntry): Promise<void> {
    this.#db.transaction(() => this.#record(entry));
  }

  async open(entry: AuditEntry, call: OpenCall): Promise<OpenCall> {
    return this.#db.transaction(() => {
      const now = this.#now().getTime();
      const sql = 'SELECT ticket, answer FROM open_calls WHERE digest = ? AND call_id = ? AND opened > ?';
      const earlier =
        call.callId === undefined ? undefined : this.#db.get<OpenCall>(sql, call.digest, call.callId, now - DAY);
      if (earlier) return { ...call, ticket: earlier.ticket, answer: earlier.answer };
      this.#db.run(
        'INSERT INTO open_calls VALUES (?, ?, ?, ?, ?, ?)',
        call.ticket,
        call.digest,
        call.callId ?? null,
        call.answer,
        call.provenance,
        now,
      );
      this.#record(entry);
      return call;
    });
  }

  async complete(ticket: string, entry: AuditEntry): Promise<boolean> {
    return this.#db.transaction(() => {
      const wasOpen = this.#db.run('DELETE FROM open_calls WHERE ticket = ?', ticket) > 0;
      if (wasOpen) this.#record(entry);
      return wasOpen;
    });
  }

  async findOpen(digest: string, callId: string | undefined): Promise<string | undefined> {
    const sql = 'SELECT ticket FROM open_calls WHERE digest = ? ORDER BY call_id IS ? DESC, opened DESC LIMIT 1';
    return this.#db.get<OpenCall>(sql, digest, callId ?? null)?.ticket;
  }

  async provenanceOf(ticket: string): Promise<string | undefined> {
    return this.#db.get<OpenCall>('SELECT provenance FROM open_calls WHERE ticket = ?', ticket)?.provenance;
  }

  async sessionFolder(session: string, folder: string): Promise<string> {
    const known = (): string | undefined =>
      this.#db.get<{ folder: string }>('SELECT folder FROM sessions WHERE session = ?', session)?.folder;
    const first = known();
    if (first !== undefined) return first;
    this.#db.run('INSERT OR IGNORE INTO sessions VALUES (?, ?, ?)', session, folder, this.#now().getTime());
    return known() ?? folder;
  }

  async idleSession(key: string, idleMs: number): Promise<string> {
    return this.#db.transaction(() => {
      const now = this.#now().getTime();
      const sql = 'SELECT session FROM idle_sessions WHERE key = ? AND used > ?';
      const session = this.#db.get<{ session: string }>(sql, key, now - idleMs)?.session ?? randomUUID();
      this.#db.run('INSERT OR REPLACE INTO idle_sessions VALUES (?, ?, ?)', key, session, now);
      return session;
    });
  }

  async snapshot<T>(
    read: (rows: (query?: RowQuery) => AsyncIterable<AuditRow>, heads: StreamHead[]) => Promise<T>,
  ): Promise<T> {
    this.#db.exec('BEGIN');
    try {
      return await read(
        (query) => this.#rows(query),
        this.#db.all<StreamHead>('SELECT stream, seq, hash FROM streams ORDER BY stream'),
      );
    } finally {
      this.#db.exec('COMMIT');
    }
  }

  async erase(call: string): Promise<number> {
    const erased = this.#db.transaction(() => {
      const streams = this.#db.all<{ stream: string }>(
        "SELECT DISTINCT stream FROM audit WHERE call = ? AND call != '' AND payload IS NOT NULL",
        call,
      );
      if (streams.length === 0) return 0;
      this.#db.run('DELETE FROM open_calls WHERE ticket = ?', call);
      this.#db.run('DELETE FROM approvals WHERE raised_by = ?1 OR taken_by = ?1', call);
      const rows = this.#db.run(
        'UPDATE audit SET payload = NULL, salt = NULL WHERE call = ? AND payload IS NOT NULL',
        call,
      );
      for (const { stream } of streams) this.#record({ type: 'erasure', call: '', payload: { call } }, stream);
      return rows;
    });
    // The log still holds the old pages until it is emptied.
    this.#db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    return erased;
  }

  async close(): Promise<void> {
    this.#db.close();
  }

  async *#rows({ newestFirst = false }: RowQuery = {}): AsyncIterable<AuditRow> {
    const sql = `SELECT id, ${ROW_AS_BYTES} AS bytes FROM audit WHERE id ${newestFirst ? '< ? ORDER BY id DESC' : '> ? ORDER BY id'} LIMIT ${PAGE}`;
    for (let from = (newestFirst ? 1 : -1) * Number.MAX_SAFE_INTEGER; ; ) {
      const page = this.#db.all<{ id: number; bytes: ArrayBuffer }>(sql, from);
      for (const { id, bytes } of page) {
        from = id;
        yield JSON.parse(Buffer.from(bytes).toString());
      }
      if (page.length < PAGE) return;
    }
  }

  #record(entry: AuditEntry, stream = this.#stream): void {
    const seq = this.#insert(entry, stream);
    if (this.#retention && stream === this.#stream && seq % TIDY_EVERY === 0) this.#tidy(seq, this.#retention);
  }

  #insert(entry: AuditEntry, stream: string): number {
    const head = this.#db.get<StreamHead>('SELECT stream, seq, hash FROM streams WHERE stream = ?', stream);
    const row = nextRow(head ?? { stream, seq: 0, hash: GENESIS }, entry, this.#now());
    const values = [
      stream,
      row.seq,
      row.time,
      row.type,
      row.call,
      row.payload,
      row.salt,
      row.digest,
      row.previous,
      row.hash,
    ];
    this.#db.run('INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', ...values);
    this.#db.run('INSERT OR REPLACE INTO streams VALUES (?, ?, ?)', stream, row.seq, row.hash);
    return row.seq;
  }

  /** Drops the oldest rows, and records the last one's hash so that the rest of the chain still has a known start. */
  #tidy(newest: number, { retentionDays, maxRows }: Retention): void {
    const now = this.#now().getTime();
    const cutoff = Math.max(0, now - retentionDays * DAY);
    if (newest % (TIDY_EVERY * 16) === 0) {
      this.#db.run('DELETE FROM open_calls WHERE opened < ?', now - DAY);
      this.#db.run('DELETE FROM sessions WHERE started < ?', cutoff);
      this.#db.run('DELETE FROM idle_sessions WHERE used < ?', now - DAY);
      this.approvals.tidy();
    }
    const firstKept = this.#db.get<{ seq: number }>(
      'SELECT seq FROM audit WHERE stream = ? AND seq > ? AND time >= ? ORDER BY seq LIMIT 1',
      this.#stream,
      newest - maxRows,
      new Date(cutoff).toISOString(),
    );
    const last = this.#db.get<StreamHead>(
      `SELECT max(seq) AS seq, hash FROM (SELECT seq, hash FROM audit WHERE stream = ? AND seq < ? ORDER BY seq LIMIT ${TIDY_ROWS})`,
      this.#stream,
      firstKept?.seq ?? newest,
    );
    if (!last?.hash) return;
    this.#db.run('DELETE FROM audit WHERE stream = ? AND seq <= ?', this.#stream, last.seq);
    this.#insert({ type: 'retention', call: '', payload: { seq: last.seq, hash: last.hash } }, this.#stream);
  }
}
