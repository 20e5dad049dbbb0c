import type { PinStore } from './approvals.ts';
import type { SqliteDatabase } from './sqlite-database.ts';

export class SqlitePins implements PinStore {
  readonly #db: SqliteDatabase;

  constructor(db: SqliteDatabase) {
    this.#db = db;
  }

  async pin(server: string, definitions: Map<string, string>): Promise<Map<string, string>> {
    return this.#db.transaction(() => {
      const pinned = new Map<string, string>();
      for (const [tool, definition] of definitions) {
        this.#db.run('INSERT OR IGNORE INTO pins VALUES (?, ?, ?)', server, tool, definition);
        pinned.set(tool, this.#pinned(server, tool) ?? definition);
      }
      return pinned;
    });
  }

  async has(server: string, tool: string): Promise<boolean> {
    return this.#pinned(server, tool) !== undefined;
  }

  async replace(server: string, tool: string, definition: string): Promise<void> {
    this.#db.run('INSERT OR REPLACE INTO pins VALUES (?, ?, ?)', server, tool, definition);
  }

  async servers(): Promise<{ server: string; tools: number }[]> {
    return this.#db.all('SELECT server, count(*) AS tools FROM pins GROUP BY server ORDER BY server');
  }

  async forget(server: string): Promise<number> {
    return this.#db.run('DELETE FROM pins WHERE server = ?', server);
  }

  #pinned(server: string, tool: string): string | undefined {
    const sql = 'SELECT definition FROM pins WHERE server = ? AND tool = ?';
    return this.#db.get<{ definition: string }>(sql, server, tool)?.definition;
  }
}
