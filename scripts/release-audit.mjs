// Exits 0 if a release may go out, 1 if a check found something, and 3 if a check could not run, which blocks it too.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { auditDependencies } from './audit/dependencies.mjs';
import { sbomOf, shippedPackages } from './audit/sbom.mjs';
import { lintSecurity, scanSource } from './audit/source.mjs';
import { checkSuppressions } from './audit/suppressions.mjs';
import { bundledFolders } from './bundled-licenses.mjs';

const SBOM = 'release/sbom.cdx.json';
const lock = JSON.parse(readFileSync('package-lock.json', 'utf8'));
const shipped = shippedPackages(lock, bundledFolders('dist'));

function writeSbom() {
  mkdirSync('release', { recursive: true });
  writeFileSync(SBOM, `${JSON.stringify(sbomOf(lock, shipped), null, 2)}\n`);
  return { status: 'passed', detail: `${shipped.size} components, in ${SBOM}` };
}

const CHECKS = {
  "Sallyport's scanner": () => scanSource('.'),
  "The linter's security rules": () => lintSecurity('.'),
  Suppressions: () => checkSuppressions('.'),
  'CycloneDX 1.6 SBOM': writeSbom,
  'Dependency audit': () => auditDependencies(shipped),
};

const statuses = Object.entries(CHECKS).map(([name, check]) => {
  const { status, detail, findings = [] } = check();
  console.log(`${status.padEnd(8)} ${name}: ${detail}`);
  for (const finding of findings) console.log(`           ${finding}`);
  return status;
});
process.exitCode = statuses.includes('failed') ? 1 : statuses.includes('not run') ? 3 : 0;
console.log(process.exitCode === 0 ? 'A release may go out.' : 'A release is blocked.');
