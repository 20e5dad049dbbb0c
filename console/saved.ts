/** Where a browser forbids storage, values last as long as the page. */
const fallback = new Map<string, string | undefined>();

export const storageName = (name: string): string => `sallyport.v1.${name}`;

export function saved(name: string): string | undefined {
  if (fallback.has(name)) return fallback.get(name);
  try {
    return localStorage.getItem(storageName(name)) ?? undefined;
  } catch {
    return undefined;
  }
}

export function save(name: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(storageName(name));
    else localStorage.setItem(storageName(name), value);
  } catch {
    fallback.set(name, value);
  }
}
