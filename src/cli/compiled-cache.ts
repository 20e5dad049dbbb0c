import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/** V8 saves only the functions that have run, so saving again now and then takes in those that other calls use. */
const REFRESH_MS = 10 * 60_000;
/** Below this size, compiling is as quick as reading a cache. */
const CACHED_BYTES = 8192;

type Require = (id: string) => unknown;

/**
 * Returns a `require` for the ASCII CommonJS chunks of one folder, which loads each with the code that V8 compiled for it
 * last time. The caches are as trusted as the chunks, so they belong where the agent may not write.
 */
export function compiledRequire(folder: string, caches: string, requirePackage: Require): Require {
  const modules = new Map<string, { exports: unknown }>();
  return function load(id) {
    if (!id.startsWith('./')) return requirePackage(id);
    let module = modules.get(id);
    if (!module) {
      module = { exports: {} };
      modules.set(id, module);
      const file = join(folder, id);
      compile(file, join(caches, `${id}.cache`)).runInThisContext()(module.exports, load, module, file);
    }
    return module.exports;
  };
}

function compile(filename: string, cachePath: string): Script {
  const source = `(function (exports, require, module, __filename) {${readFileSync(filename, 'latin1')}\n})`;
  // sallyport-ignore code-injection-eval, code-injection-template: loads our own bundle, as require would
  if (source.length < CACHED_BYTES) return new Script(source, { filename });
  // V8 itself checks only its version and the length of the source.
  const { ino, mtimeMs, size } = statSync(filename);
  const stamp = Buffer.from(`${process.version} ${filename} ${ino} ${mtimeMs} ${size}\n`);
  const saved = readCache(cachePath, stamp);
  // sallyport-ignore code-injection-eval, code-injection-template: loads our own bundle, as require would
  const script = new Script(source, { filename, ...(saved && { cachedData: saved.code }) });
  if (!saved || saved.age > REFRESH_MS || script.cachedDataRejected) {
    process.on('exit', () => writeCache(cachePath, Buffer.concat([stamp, script.createCachedData()])));
  }
  return script;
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
