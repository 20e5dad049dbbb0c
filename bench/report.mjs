import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export function readRows(folder, name) {
  const path = folder && join(folder, name);
  if (path && existsSync(path))
    return readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  console.log(`  not run: ${name} was not found. Pass --data FOLDER.`);
  return undefined;
}

export function heading(title) {
  console.log(`\n${title.padEnd(62)}${'Sallyport'.padEnd(20)}peer`);
}

export function row(label, ours, theirs = '') {
  console.log(`  ${label.padEnd(60)}${String(ours).padEnd(20)}${theirs}`);
}

export const share = (count, total) => `${count}/${total} ${((100 * count) / total).toFixed(2)}%`;
export const ms = (value) => `${value.toPrecision(3)} ms`;
export const quantile = (values, q) => values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1))];

export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { result, elapsed: performance.now() - start };
}
