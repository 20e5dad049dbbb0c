import type { DocumentKey, DocumentStore, StoredDocument } from './documents.ts';
import type { SqliteDatabase } from './sqlite-database.ts';

const AT_KEY = 'kind = ? AND user = ? AND key = ?';

type Row = StoredDocument & { value: string };

const fromRow = ({ key, value, revision }: Row): StoredDocument => ({ key, value: JSON.parse(value), revision });

export class SqliteDocuments implements DocumentStore {
  readonly #db: SqliteDatabase;

  constructor(db: SqliteDatabase) {
    this.#db = db;
  }

  async get({ kind, user, key }: DocumentKey): Promise<StoredDocument | undefined> {
    const row = this.#db.get<Row>(`SELECT * FROM documents WHERE ${AT_KEY}`, kind, user, key);
    return row && fromRow(row);
  }

  async put({ kind, user, key }: DocumentKey, value: unknown, ifRevision?: number): Promise<boolean> {
    return this.#db.transaction(() => {
      const { revision = 0 } =
        this.#db.get<Row>(`SELECT revision FROM documents WHERE ${AT_KEY}`, kind, user, key) ?? {};
      if ((ifRevision ?? revision) !== revision) return false;
      const values = [kind, user, key, JSON.stringify(value), revision + 1];
      return this.#db.run('INSERT OR REPLACE INTO documents VALUES (NULL, ?, ?, ?, ?, ?)', ...values) > 0;
    });
  }

  async list(kind: string, user: string, limit: number): Promise<StoredDocument[]> {
    const sql = 'SELECT * FROM documents WHERE kind = ? AND user = ? ORDER BY id DESC LIMIT ?';
    return this.#db.all<Row>(sql, kind, user, limit).map(fromRow);
  }

  async delete({ kind, user, key }: DocumentKey): Promise<boolean> {
    return this.#db.run(`DELETE FROM documents WHERE ${AT_KEY}`, kind, user, key) > 0;
  }
}
