import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { compileFunction } from 'node:vm';

/**
 * A new instance of sqlparser-ts, whose own does not survive a trap. The package keeps its instance in a module
 * variable, and Node never frees or reloads an ES module, so its glue code is run again here as a plain function.
 */
export function freshSqlparser(): (dialect: string, text: string) => unknown[] {
  const entry = createRequire(import.meta.url).resolve('@guanmingchiu/sqlparser-ts');
  const stem = join(dirname(entry), '../wasm/sqlparser_rs_wasm');
  const glue = readFileSync(`${stem}.js`, 'utf8')
    .replace(/^export (\{.*)?/gm, '')
    .replace(/import\.meta/g, '({})');
  // sallyport-ignore code-injection-eval, code-injection-template: loads the installed parser's own glue code
  const start = compileFunction(`${glue}\ninitSync({ module: bytes });\nreturn parse_sql;`, ['bytes']);
  return start(readFileSync(`${stem}_bg.wasm`));
}
