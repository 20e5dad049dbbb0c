import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';

const CLI = resolve(import.meta.dirname, '../../dist/sallyport.cjs');

/** Calls that are only ever judged. */
export const bash = (command, more) => ({ tool: 'Bash', args: { command }, ...more });
export const ALLOWED = bash('ls');
export const REVIEWED = bash('git push --force origin main');
export const DENIED = bash('sallyport trust');

/** Not `fetch`, which will not send every header, and is too slow to make load. */
export function clientOf(url, key, agent = new Agent({ keepAlive: true })) {
  const { hostname, port } = new URL(url);
  const open = (method, path, body, headers) =>
    new Promise((resolve, reject) => {
      const sent = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
      const all = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...headers };
      request({ hostname, port, path, method, agent, headers: all }, resolve).on('error', reject).end(sent);
    });
  async function send(...parts) {
    const response = await open(...parts);
    let text = '';
    response.setEncoding('utf8').on('data', (chunk) => {
      text += chunk;
    });
    await once(response, 'end');
    const { statusCode: status, headers } = response;
    return { status, headers, body: headers['content-type']?.includes('json') && text ? JSON.parse(text) : text };
  }
  /** Collects server-sent events until the stream ends. */
  async function events(path, headers, body) {
    const response = await open(body ? 'POST' : 'GET', path, body, headers);
    const stream = { status: response.statusCode, seen: [], ended: false, close: () => response.destroy() };
    let event = {};
    const lines = createInterface(response).on('error', () => {});
    lines.on('line', (line) => {
      const [, field, value] = /^(\w+): (.*)$/s.exec(line) ?? [];
      if (field) event[field] = field === 'data' ? JSON.parse(value) : value;
      else if (event.event) {
        stream.seen.push(event);
        event = {};
      }
    });
    response.on('close', () => Object.assign(stream, { ended: true }));
    return stream;
  }
  return {
    key,
    open,
    send,
    events,
    get: (path, headers) => send('GET', path, undefined, headers),
    post: (path, body, headers) => send('POST', path, body, headers),
    delete: (path) => send('DELETE', path),
    as: (other) => clientOf(url, other, agent),
  };
}

export const secretIn = (link) => new URL(link).hash.replace('#sign-in=', '');

/** Signs in with the first start's link. `withKey` gives a client with a new key. */
export async function signIn({ url, signInLink }) {
  const { body } = await clientOf(url, secretIn(signInLink)).post('/v1/sign-in');
  const admin = clientOf(url, body.key);
  const withKey = async (user, role) => {
    const { body: made } = await admin.post('/v1/keys', { user, role });
    return { ...admin.as(made.key), id: made.id };
  };
  return { admin, withKey };
}

export const sallyport = ({ cwd, env }, ...args) =>
  execFileSync(process.execPath, [CLI, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

/** `sallyport serve` as a process of its own. `log` holds its log lines, unless they go to the file `stderr`. */
export async function serveProcess({ cwd, env }, args = [], stderr = 'pipe') {
  const child = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json', ...args], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', stderr],
  });
  const log = [];
  if (child.stderr)
    createInterface(child.stderr).on('line', (line) => log.push(line[0] === '{' ? JSON.parse(line) : { msg: line }));
  const exited = once(child, 'close').then(([code]) => code);
  const failed = exited.then((code) => Promise.reject(new Error(`serve exited with ${code}: ${log.at(-1)?.msg}`)));
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), failed]);
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };
  return { ...JSON.parse(line), child, log, stop };
}
