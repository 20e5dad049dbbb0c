import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Script } from 'node:vm';

/** V8 saves only the functions that have run, so saving again now and then takes in those that other calls use. */
const REFRESH_MS = 10 * 60_000;

/**
 * Loads an ASCII CommonJS bundle with the code that V8 compiled for it last time, which saves compiling it again. The cache
 * is as trusted as the bundle, so it belongs where the agent may not write.
 */
export function requireCompiled<Exports>(bundle: string, cachePath: string, require: (id: string) => unknown): Exports {
  // V8 itself checks only its version and the length of the source.
  const { ino, mtimeMs, size } = statSync(bundle);
  const stamp = Buffer.from(`${process.version} ${bundle} ${ino} ${mtimeMs} ${size}\n`);
  const saved = readCache(cachePath, stamp);
  const source = `(function (exports, require) {${readFileSync(bundle, 'latin1')}\n})`;
  const script = new Script(source, { filename: bundle, ...(saved && { cachedData: saved.code }) });
  if (!saved || saved.age > REFRESH_MS || script.cachedDataRejected) {
    process.on('exit', () => writeCache(cachePath, Buffer.concat([stamp, script.createCachedData()])));
  }
  const exports = {};
  script.runInThisContext()(exports, require);
  return exports as Exports;
}

function readCache(path: string, stamp: Buffer): { code: Buffer; age: number } | undefined {
  try {
    const bytes = readFileSync(path);
    const age = Date.now() - statSync(path).mtimeMs;
    return stamp.equals(bytes.subarray(0, stamp.length)) ? { code: bytes.subarray(stamp.length), age } : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(path: string, bytes: Buffer): void {
  try {
    const temporary = `${path}.${process.pid}.tmp`;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(temporary, bytes, { mode: 0o600, flush: true });
    renameSync(temporary, path);
  } catch {
    // Without a cache the next start is only slower.
  }
}
