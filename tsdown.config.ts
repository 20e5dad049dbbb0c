import { defineConfig } from 'tsdown';

export default defineConfig([
  { entry: { index: 'src/index.ts' }, format: 'esm', fixedExtension: false, dts: true, target: 'node20', clean: false },
  // CommonJS with its libraries inside starts fastest, and the hook starts for every tool call.
  {
    entry: { sallyport: 'src/cli/main.ts' },
    format: 'cjs',
    dts: false,
    target: 'node20',
    clean: false,
    deps: { alwaysBundle: [/^(?!libsql$)/], neverBundle: ['libsql'], onlyBundle: false },
    inputOptions: { resolve: { mainFields: ['module', 'main'] } },
    outputOptions: { dynamicImportInCjs: false, chunkFileNames: 'cli/[name].cjs' },
  },
]);
