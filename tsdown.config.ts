import { resolve } from 'node:path';
import { defineConfig } from 'tsdown';

const shared = { target: 'node20', clean: false, dts: false };

/** CommonJS with its libraries inside starts fastest. Few policies need the regular expression engine. */
function command(entry: Record<string, string>, outside: string[], codeSplitting = false) {
  const external = ['re2js', ...outside];
  return {
    ...shared,
    entry,
    format: 'cjs' as const,
    deps: { alwaysBundle: (id: string) => !external.includes(id), neverBundle: external, onlyBundle: false as const },
    inputOptions: { resolve: { mainFields: ['module', 'main'] } },
    outputOptions: { dynamicImportInCjs: false, chunkFileNames: 'cli/[name].cjs', codeSplitting },
  };
}

/** One character outside ASCII would double the size of the source in memory. */
const asciiOnly = {
  name: 'ascii-only',
  generateBundle(_: unknown, bundle: Record<string, { code?: string }>) {
    const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
    for (const chunk of Object.values(bundle)) chunk.code &&= chunk.code.replace(/[^\x00-\x7f]/g, escaped);
  },
};

const nativeTarget = resolve('src/cli/native-target.ts');

export default defineConfig([
  { ...shared, entry: { index: 'src/index.ts' }, format: 'esm', fixedExtension: false, dts: true },
  command({ sallyport: 'src/cli/main.ts' }, ['./program.cjs']),
  command({ program: 'src/cli/program.ts' }, ['libsql'], true),
  {
    ...command({ hook: 'src/cli/hook.ts' }, []),
    alias: { '@neon-rs/load': nativeTarget, 'detect-libc': nativeTarget },
    minify: true,
    plugins: [asciiOnly],
  },
]);
