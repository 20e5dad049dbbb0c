import { Client, hasStatus, request } from './client.ts';
import { saveCredential, savedCredential } from './credential.ts';
import type { Me } from './types.ts';

export interface Session {
  client: Client;
  me: Me;
}

const NOT_VALID = 'This key or link is wrong, used, revoked or expired.';

export const managesKeys = ({ role, keyId }: Me): boolean => role === 'admin' && keyId !== undefined;

export const secretOfLink = (text: string): string | undefined => /#sign-in=(\w*)/.exec(text)?.[1];

async function whoHolds(key: string | undefined): Promise<Me | undefined> {
  try {
    return await (await request('GET', 'me', { key })).json();
  } catch (error) {
    if (hasStatus(error, 401)) return undefined;
    throw error;
  }
}

/** Takes a key, a sign-in link or a link's secret, and saves the key. It rejects with words for the person. */
export async function signInWith(pasted: string): Promise<void> {
  const secret = secretOfLink(pasted) ?? /sallyport_\w+/.exec(pasted)?.[0];
  if (!secret) throw new Error('That is not a whole key or sign-in link. A key starts with sallyport_');
  const isLink = secretOfLink(pasted) !== undefined;
  if (!isLink && (await whoHolds(secret))) return saveCredential({ key: secret, isOurs: false });
  const response = await request('POST', 'sign-in', { key: secret }).catch((error) => {
    if (!hasStatus(error, 401)) throw error;
    throw new Error(isLink ? 'This sign-in link has expired or was already used.' : NOT_VALID);
  });
  saveCredential({ key: (await response.json()).key, isOurs: true });
}

/** There is none if the service wants a key and the saved one does not hold, which is then forgotten. */
export async function openSession(signal: AbortSignal): Promise<Session | undefined> {
  const key = savedCredential()?.key;
  const me = await whoHolds(key);
  if (!me && !signal.aborted) saveCredential(undefined);
  return me && { me, client: new Client(key, signal) };
}

/** Resolves to a warning if a key that should have been revoked was not. */
export async function signOut(): Promise<string | undefined> {
  const credential = savedCredential();
  saveCredential(undefined);
  try {
    if (credential?.isOurs)
      await request('POST', 'sign-out', { key: credential.key, signal: AbortSignal.timeout(5000) });
  } catch (error) {
    if (!hasStatus(error, 401)) return 'This browser has forgotten its key, but could not revoke it. An admin can.';
  }
  return undefined;
}
