import { save, saved } from './saved.ts';

export function applySavedTheme(): void {
  document.documentElement.dataset.theme = saved('theme') ?? 'system';
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (saved('theme') ?? system) === 'dark' ? 'light' : 'dark';
  save('theme', next === system ? undefined : next);
  applySavedTheme();
}
