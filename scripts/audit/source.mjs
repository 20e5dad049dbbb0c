import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const own = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const SHIPPED_FOLDERS = ['src', 'console'];

/** Tests are left out: they are not shipped, and are full of flawed code to judge. */
export function shippedSource(root) {
  return SHIPPED_FOLDERS.filter((folder) => existsSync(join(root, folder))).flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((name) => /(?<!\.test)\.(?:ts|js|html)$/.test(name))
      .map((name) => `${folder}/${name}`)
      .sort(),
  );
}

/** With no policy of the user's, which could switch rules off. */
export function scanner(root, ...args) {
  const command = [own('dist/sallyport.cjs'), 'scan', '--json', ...args, ...shippedSource(root)];
  const env = { PATH: process.env.PATH, HOME: '/nonexistent', SALLYPORT_HOME: '/nonexistent/sallyport' };
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { cwd: root, env, encoding: 'utf8' });
  if (status !== 0 && status !== 1) throw new Error(`The scanner failed: ${stderr}`);
  return { status, report: JSON.parse(stdout), warnings: stderr.split('\n').filter(Boolean) };
}

export function scanSource(root) {
  const { status, report, warnings } = scanner(root, '--fail-on', 'medium');
  const serious = report.violations.filter(({ severity }) => severity !== 'low');
  return {
    status: status === 0 && warnings.length === 0 ? 'passed' : 'failed',
    detail: `${serious.length} findings of medium severity or above in ${report.filesScanned} files`,
    findings: [
      ...serious.map(({ file, line, severity, ruleId }) => `${file}:${line} ${severity} ${ruleId}`),
      ...warnings,
    ],
  };
}

/** The linter's errors and warnings count as medium or above. Its hints, such as guesses by entropy, do not. */
export function lintSecurity(root) {
  const flags = ['--only=security', '--diagnostic-level=warn', '--error-on-warnings', '--reporter=github'];
  const { status, stdout, stderr } = spawnSync(
    own('node_modules/.bin/biome'),
    ['lint', ...flags, ...shippedSource(root)],
    {
      cwd: root,
      encoding: 'utf8',
    },
  );
  const findings = [...stdout.matchAll(/title=([^,]+),file=([^,]+),line=(\d+)/g)].map(
    ([, rule, file, line]) => `${relative(root, resolve(root, file))}:${line} ${rule}`,
  );
  if (status !== 0 && findings.length === 0) return { status: 'not run', detail: stderr.trim() };
  return { status: status === 0 ? 'passed' : 'failed', detail: `${findings.length} errors or warnings`, findings };
}
