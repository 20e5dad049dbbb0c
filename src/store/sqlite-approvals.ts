import { randomBytes } from 'node:crypto';
import { SallyportError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { ApprovalStore, Attempt, Claim, Grant, GrantHolder, StoredAnswer, StoredApproval } from './approvals.ts';
import type { AuditEntry } from './chain.ts';
import type { SqliteDatabase } from './sqlite-database.ts';

const DAY = 86_400_000;
/** No host says when a session ends. */
const SESSION_GRANT_MS = DAY;

interface Row extends Omit<StoredApproval, 'request' | 'reason'> {
  request: string;
  reason: string | null;
  raised_by: string;
  taken_by: string | null;
}

const newId = (): string => randomBytes(5).toString('hex');

function fromRow({ id, digest, status, created, expires, request, reason }: Row): StoredApproval {
  return { id, digest, status, created, expires, request: JSON.parse(request), reason: reason ?? undefined };
}

export class SqliteApprovals implements ApprovalStore {
  readonly #db: SqliteDatabase;
  readonly #record: (entry: AuditEntry) => void;
  readonly #now: () => number;

  constructor(db: SqliteDatabase, record: (entry: AuditEntry) => void, now: () => number) {
    this.#db = db;
    this.#record = record;
    this.#now = now;
  }

  async claim(attempt: Attempt): Promise<Claim> {
    return this.#db.flushedTransaction(() => {
      const row = this.#candidate(attempt);
      if (row) return { state: this.#take(row, attempt), approval: fromRow(row) };
      if (attempt.awaited) throw new SallyportError('store', 'the request is no longer in the store');
      return { state: 'raised', approval: this.#raise(attempt) };
    });
  }

  async isRejected(digest: string, ticket: string): Promise<boolean> {
    return this.#candidate({ digest, ticket })?.status === 'rejected';
  }

  async find(id: string): Promise<StoredApproval | undefined> {
    const row = this.#byId(id);
    return row && fromRow(row);
  }

  async pending(): Promise<StoredApproval[]> {
    const sql = "SELECT * FROM approvals WHERE status = 'pending' AND expires > ? ORDER BY created, rowid";
    return this.#db.all<Row>(sql, this.#now()).map(fromRow);
  }

  async answer(id: string, { approved, by, reason, remember }: StoredAnswer): Promise<boolean> {
    return this.#db.flushedTransaction(() => {
      const row = this.#byId(id);
      if (row?.status !== 'pending' || row.expires <= this.#now()) return false;
      const status = approved ? 'approved' : 'rejected';
      this.#db.run('UPDATE approvals SET status = ?, reason = ? WHERE id = ?', status, reason ?? null, id);
      const grants = approved && remember ? this.#grant(fromRow(row), remember) : undefined;
      this.#record({ type: 'review', call: row.raised_by, payload: { approval: id, approved, by, reason, grants } });
      return true;
    });
  }

  async grantedKeys({ key, session }: GrantHolder): Promise<Set<string>> {
    const found = this.#db.get<{ keys: string | null }>(
      "SELECT group_concat(key) AS keys FROM grants WHERE holder = ? AND (session = '' OR (session = ? AND created > ?))",
      key,
      session ?? '',
      this.#now() - SESSION_GRANT_MS,
    );
    return new Set(found?.keys?.split(','));
  }

  async grants(): Promise<Grant[]> {
    const rows = this.#db.all<Grant & { session: string; created: number }>(
      "SELECT * FROM grants WHERE session = '' OR created > ? ORDER BY created",
      this.#now() - SESSION_GRANT_MS,
    );
    return rows.map(({ id, description, user, workspace, session, created }) => ({
      id,
      description,
      user,
      workspace,
      scope: session === '' ? 'always' : 'session',
      createdAt: new Date(created).toISOString(),
    }));
  }

  async revoke(id: string, by: string): Promise<boolean> {
    return this.#db.flushedTransaction(() => {
      const grant = this.#db.get<{ approval: string; description: string }>('SELECT * FROM grants WHERE id = ?', id);
      if (!grant) return false;
      this.#db.run('DELETE FROM grants WHERE id = ?', id);
      // The grant let the call through, so the approval that came with it may still be unused.
      this.#db.run("UPDATE approvals SET expires = 0 WHERE id = ? AND status = 'approved'", grant.approval);
      this.#record({ type: 'revocation', call: '', payload: { grant: id, description: grant.description, by } });
      return true;
    });
  }

  /** Call it inside a transaction. */
  tidy(): void {
    this.#db.run('DELETE FROM approvals WHERE expires < ?', this.#now() - DAY);
    this.#db.run("DELETE FROM grants WHERE session != '' AND created < ?", this.#now() - SESSION_GRANT_MS);
  }

  #byId(id: string): Row | undefined {
    return this.#db.get<Row>('SELECT * FROM approvals WHERE id = ?', id);
  }

  #candidate({ awaited, ticket, digest }: Pick<Attempt, 'awaited' | 'ticket' | 'digest'>): Row | undefined {
    if (awaited) return this.#byId(awaited);
    return (
      this.#db.get<Row>('SELECT * FROM approvals WHERE taken_by = ?', ticket) ??
      this.#db.get<Row>(
        'SELECT * FROM approvals WHERE digest = ? AND taken_by IS NULL AND expires > ?',
        digest,
        this.#now(),
      )
    );
  }

  #take(row: Row, { ticket, digest, starts }: Attempt): Claim['state'] {
    const take = (status: string): unknown =>
      this.#db.run('UPDATE approvals SET status = ?, taken_by = ? WHERE id = ?', status, ticket, row.id);
    if (row.status === 'rejected') {
      // Once the model has been told, the same call is a new request, so a person can change their mind.
      if (row.taken_by === null) take('rejected');
      return 'rejected';
    }
    if (row.status === 'started' || (row.taken_by ?? ticket) !== ticket) return 'used';
    if (row.digest !== digest) return 'changed';
    if (row.expires <= this.#now() && (starts || row.status !== 'claimed')) return 'expired';
    if (row.status === 'pending') return 'pending';
    take(starts ? 'started' : 'claimed');
    if (row.status === 'approved') this.#record({ type: 'claim', call: ticket, payload: { approval: row.id } });
    return 'claimed';
  }

  #raise({ ticket, digest, lifetimeMs, request: describe }: Attempt): StoredApproval {
    const created = this.#now();
    const waiting = this.#db.get<{ count: number }>(
      "SELECT count(*) AS count FROM approvals WHERE status = 'pending' AND expires > ?",
      created,
    );
    if ((waiting?.count ?? 0) >= LIMITS.pendingApprovals)
      throw new SallyportError('limit', `${LIMITS.pendingApprovals} requests already wait for a person`);
    const unfinished = this.#db.get(
      "SELECT id FROM approvals JOIN open_calls ON ticket = taken_by WHERE approvals.digest = ? AND status != 'rejected'",
      digest,
    );
    const id = newId();
    const request = describe(unfinished !== undefined);
    const expires = created + lifetimeMs;
    this.#db.run(
      "INSERT INTO approvals VALUES (?, ?, 'pending', ?, ?, ?, NULL, ?, NULL)",
      ...[id, digest, created, expires, JSON.stringify(request), ticket],
    );
    this.#record({ type: 'request', call: ticket, payload: { approval: id } });
    return { id, digest, status: 'pending', created, expires, request, reason: undefined };
  }

  #grant({ id, request: { offers, holder } }: StoredApproval, scope: 'session' | 'always'): string[] {
    const session = scope === 'always' ? '' : holder.session;
    if (session === undefined) return [];
    for (const { key, description } of offers) {
      this.#db.run(
        'INSERT OR REPLACE INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
        ...[newId(), holder.key, session, key, description, holder.user, holder.workspace, id, this.#now()],
      );
    }
    return offers.map(({ description }) => `${scope}: ${description}`);
  }
}
