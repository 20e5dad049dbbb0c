import { save, saved, storageName } from '../saved.ts';

export interface Credential {
  key: string;
  /** A sign-in link made the key for this browser, so signing out revokes it. A pasted key may have other uses. */
  isOurs: boolean;
}

export function savedCredential(): Credential | undefined {
  const [, source, key] = /^(link|pasted) (\w+)$/.exec(saved('key') ?? '') ?? [];
  return key === undefined ? undefined : { key, isOurs: source === 'link' };
}

export function saveCredential(credential: Credential | undefined): void {
  save('key', credential && `${credential.isOurs ? 'link' : 'pasted'} ${credential.key}`);
}

/** Tells when another tab signs in or out. */
export function watchCredential(changed: () => void): void {
  addEventListener('storage', ({ key }) => {
    if (key === null || key === storageName('key')) changed();
  });
}
