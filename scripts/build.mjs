import { rmSync } from 'node:fs';
import { build } from 'tsdown';
import { writeBundledLicenses } from './bundled-licenses.mjs';
import { recordBuild } from './freshness.mjs';

rmSync('dist', { recursive: true, force: true });
await build({ logLevel: 'warn', checks: { pluginTimings: false } });
writeBundledLicenses('dist', 'dist/THIRD-PARTY-LICENSES.txt');
recordBuild();
