// What the service is measured against: a Hono route that parses its body and makes one insert, as durable as ours.
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import Database from 'libsql';
import pg from 'pg';

function sqliteInsert(file) {
  const database = new Database(file);
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
  database.exec('CREATE TABLE calls (id INTEGER PRIMARY KEY, body TEXT)');
  const statement = database.prepare('INSERT INTO calls (body) VALUES (?)');
  return (body) => statement.run([body]);
}

async function postgresInsert(url) {
  const pool = new pg.Pool({ connectionString: url });
  await pool.query('CREATE TABLE calls (id BIGSERIAL PRIMARY KEY, body TEXT)');
  return (body) => pool.query({ name: 'insert', text: 'INSERT INTO calls (body) VALUES ($1)', values: [body] });
}

const location = process.argv[2];
const insert = location.includes('://') ? await postgresInsert(location) : sqliteInsert(location);
const app = new Hono().post('/v1/authorize', async (context) => {
  await insert(JSON.stringify(await context.req.json()));
  return context.json({ status: 'authorized' });
});
serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) => console.log(`http://127.0.0.1:${port}`));
