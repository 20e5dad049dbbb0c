import { ms, row, timed } from './report.mjs';

const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index));
const shell = (command) => ({ tool: 'Bash', args: { command } });

/** Each takes a size from 1 to 10. */
const SHAPES = {
  'many commands': (n) => shell(numbered(500 * n, (i) => `grep -n x src/f${i}.ts`).join('\n')),
  'many arguments': (n) => shell(`rm -f ${numbered(1000 * n, (i) => `build/f${i}.o`).join(' ')}`),
  'many files searched': (n) => shell(`grep -n x ${numbered(300 * n, (i) => `src/f${i}.ts`).join(' ')}`),
  'many options and operands': (n) => shell(`cp ${numbered(300 * n, (i) => `-v f${i}`).join(' ')} dist/`),
  'many variables': (n) => shell(numbered(2000 * n, (i) => `v${i}=$v${i - 1}`).join('; ')),
  'a long pipeline': (n) => shell(numbered(500 * n, () => 'cat').join(' | ')),
  'many branches': (n) => shell(numbered(200 * n, (i) => `if test -f a${i}; then x=${i}; fi`).join('\n')),
  'a large heredoc': (n) => shell(`cat > a.js <<'E'\n${"$('#a').text(`${b}`);\n".repeat(4000 * n)}E`),
  'a large write, masked and recorded': (n) => ({
    tool: 'Write',
    args: { file_path: 'a.txt', content: 'token: none, key = value\n'.repeat(20_000 * n) },
  }),
};

const PAST_A_LIMIT = {
  'a 10 MB command': shell('echo a;'.repeat(1_500_000)),
  'unclosed substitutions': shell('echo $('.repeat(100_000)),
  'deep nesting': shell(`${'( '.repeat(5000)}ls${' )'.repeat(5000)}`),
  'braces that multiply': shell(`echo ${'{a,b}'.repeat(60)}`),
  'a variable that doubles': shell(`a=xx; ${'a=$a$a; '.repeat(60)}`),
  'loops in loops': shell(`${'for i in 1 2 3 4 5 6 7 8 9; do '.repeat(12)}echo $i; ${'done; '.repeat(12)}`),
  'a 20 MB argument': { tool: 'Write', args: { file_path: 'a', content: 'x'.repeat(20_000_000) } },
};

export async function scaling({ clean, guardsFor }) {
  const { gate } = await guardsFor(clean);
  const best = async (call) => {
    const runs = [];
    for (let run = 0; run < 7; run++) runs.push(await timed(() => gate.authorize(call)));
    if (runs[0].result.status !== 'authorized') throw new Error(runs[0].result.verdict.findings[0].message);
    return Math.min(...runs.map(({ elapsed }) => elapsed));
  };
  console.log('\nTime for ten times the input (authorize, best of 7)');
  for (const [name, make] of Object.entries(SHAPES)) {
    const [large, small] = [await best(make(10)), await best(make(1))];
    row(name, `× ${(large / small).toFixed(1)}`, `${ms(small)} → ${ms(large)}`);
  }
  console.log('\nInput past a limit (authorize)');
  for (const [name, call] of Object.entries(PAST_A_LIMIT)) {
    const { result, elapsed } = await timed(() => gate.authorize(call));
    row(name, result.status, `${Math.round(elapsed)} ms`);
  }
  await gate.close();
}
