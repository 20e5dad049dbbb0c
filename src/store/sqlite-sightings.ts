import type { Seen, Sighting, Source } from '../core/flow.ts';
import type { AuditEntry } from './chain.ts';
import type { SessionName, SessionRecord, SightingStore } from './sightings.ts';
import type { SqliteDatabase } from './sqlite-database.ts';

type Row = SessionName & Sighting & { source: Source };

export class SqliteSightings implements SightingStore {
  readonly #db: SqliteDatabase;
  readonly #record: (entry: AuditEntry) => void;

  constructor(db: SqliteDatabase, record: (entry: AuditEntry) => void) {
    this.#db = db;
    this.#record = record;
  }

  async seen(key: string): Promise<Seen> {
    // Most calls ask this, and the driver gives one row several times faster than a list.
    const sql =
      "SELECT json_group_object(source, json_object('call', call, 'time', time)) AS seen FROM sightings WHERE key = ?";
    return JSON.parse(this.#db.get<{ seen: string }>(sql, key)?.seen ?? '{}');
  }

  async add({ key, session, user, workspace }: SessionName, seen: Seen): Promise<void> {
    const sql = 'INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?)';
    this.#db.transaction(() => {
      for (const [source, { call, time }] of Object.entries(seen))
        this.#db.run(sql, key, source, session, user, workspace, call, time);
    });
  }

  async sessions(): Promise<SessionRecord[]> {
    const sessions = new Map<string, SessionRecord>();
    for (const { source, call, time, ...name } of this.#db.all<Row>('SELECT * FROM sightings ORDER BY time DESC')) {
      const record = sessions.get(name.key) ?? { ...name, seen: {} };
      record.seen[source] = { call, time };
      sessions.set(name.key, record);
    }
    return [...sessions.values()];
  }

  async clear(key: string, by: string): Promise<boolean> {
    return this.#db.transaction(() => {
      const row = this.#db.get<Row>('SELECT session, user FROM sightings WHERE key = ?', key);
      if (!row) return false;
      this.#db.run('DELETE FROM sightings WHERE key = ?', key);
      this.#record({ type: 'clearance', call: '', payload: { session: row.session, user: row.user, by } });
      return true;
    });
  }
}
