import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';

/** In the order of the cascade. */
const STYLES = ['base', 'parts', 'controls', 'frame', 'tables', 'call', 'audit'];

/** Puts the console's page, icon and styles beside its bundled script. */
export function writeConsoleFiles(target) {
  for (const name of ['index.html', 'icon.svg']) copyFileSync(`console/${name}`, `${target}/${name}`);
  const styles = STYLES.map((name) => readFileSync(`console/styles/${name}.css`, 'utf8'));
  writeFileSync(`${target}/console.css`, styles.join('\n'));
}
