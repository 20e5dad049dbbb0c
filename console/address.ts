export type Query = Record<string, string | undefined>;

/** What follows the `#`: `/audit?decision=deny` or `/calls/ID`. */
export interface Address {
  view: string;
  id: string;
  query: Query;
}

export function currentAddress(): Address {
  const [, view = '', id = '', search = ''] = /^#\/([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, id, query: Object.fromEntries(new URLSearchParams(search)) };
}

/** With its `?`, and without empty values. */
export function queryString(query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

export const linkTo = (path: string, query: Query = {}): string => `#/${path}${queryString(query)}`;

/** As agents are to be given it: with a proxy's prefix, and no last slash. */
export const serviceUrl = (): string => new URL('.', location.href).href.slice(0, -1);

export function goTo(path: string, query: Query): void {
  location.hash = linkTo(path, query);
}
