import { rmSync } from 'node:fs';
import { build } from 'tsdown';
import { writeBundledLicenses } from './bundled-licenses.mjs';
import { writeConsoleFiles } from './console-files.mjs';
import { recordBuild } from './freshness.mjs';

rmSync('dist', { recursive: true, force: true });
await build({ logLevel: 'warn', checks: { pluginTimings: false } });
writeConsoleFiles('dist/console');
writeBundledLicenses('dist', 'dist/THIRD-PARTY-LICENSES.txt');
recordBuild();
