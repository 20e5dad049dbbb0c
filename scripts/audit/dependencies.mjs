import { spawnSync } from 'node:child_process';

const SERIOUS = ['moderate', 'high', 'critical'];

/** Asks npm's registry about the lock file, and counts the advisories on what we ship. */
export function auditDependencies(shipped, { cwd = '.', env = process.env } = {}) {
  // Offline, npm reports no advisories without having asked.
  const flags = ['--json', '--package-lock-only', '--include=dev', '--offline=false', '--audit', '--fetch-retries=0'];
  const { stdout, error } = spawnSync('npm', ['audit', ...flags], { cwd, env, encoding: 'utf8', timeout: 120_000 });
  let report;
  try {
    report = JSON.parse(stdout);
  } catch {}
  if (!report?.vulnerabilities || !(report.metadata?.dependencies?.total > 0)) {
    const cause = error?.code ?? (report?.statusCode ? `HTTP ${report.statusCode}` : 'no report');
    return { status: 'not run', detail: `the registry's advisories could not be read (${cause})` };
  }
  const findings = Object.values(report.vulnerabilities)
    .filter(({ nodes }) => nodes.some((folder) => shipped.has(folder)))
    .flatMap(({ name, via }) =>
      via
        .filter(({ severity }) => SERIOUS.includes(severity))
        .map(({ severity, title, url }) => `${name}: ${severity}, ${title} ${url}`),
    );
  const detail = `${findings.length} advisories of medium severity or above in ${shipped.size} packages`;
  return { status: findings.length === 0 ? 'passed' : 'failed', detail, findings };
}
