import { isOutage, messageOf } from './service/client.ts';
import { savedCredential, watchCredential } from './service/credential.ts';
import { pause } from './service/pause.ts';
import { openSession, type Session, secretOfLink, signInWith, signOut } from './service/session.ts';
import { shell } from './shell.ts';
import { applySavedTheme } from './theme.ts';
import { signInPage, waitingPage } from './views/sign-in.ts';

const RETRY_MS = 2000;
const KEY_ENDED = 'Your key was revoked or has expired. Sign in again.';

let current = new AbortController();

/** Ends whatever the page before had under way. */
function nextPage(): AbortSignal {
  current.abort();
  current = new AbortController();
  return current.signal;
}

function showSignIn(notice?: string): void {
  nextPage();
  document.title = 'Sign in · Sallyport';
  document.body.replaceChildren(signInPage(notice, (pasted) => signInWith(pasted).then(() => start())));
  document.querySelector('input')?.focus();
}

function showConsole(session: Session, notice: string | undefined, signal: AbortSignal): void {
  session.client.addEventListener('refused', () => start(), { signal });
  const leave = async (): Promise<void> => {
    nextPage();
    showSignIn(await signOut());
  };
  document.body.replaceChildren(...shell({ ...session, signal }, notice, leave));
}

/** A link's secret is taken out of the address at once, so that it stays out of bookmarks and the tab's history. */
function takeLink(): string | undefined {
  const link = secretOfLink(location.hash) === undefined ? undefined : location.hash;
  if (link !== undefined) history.replaceState(null, '', location.pathname);
  return link;
}

async function start(link?: string): Promise<void> {
  const signal = nextPage();
  let unused = link;
  let notice: string | undefined;
  while (!signal.aborted) {
    try {
      if (unused !== undefined)
        await signInWith(unused).catch((error) => {
          if (isOutage(error)) throw error;
          notice = messageOf(error);
        });
      unused = undefined;
      const hadKey = savedCredential() !== undefined;
      const session = await openSession(signal);
      if (signal.aborted) return;
      return session ? showConsole(session, notice, signal) : showSignIn(notice ?? (hadKey ? KEY_ENDED : undefined));
    } catch (error) {
      if (!signal.aborted) document.body.replaceChildren(waitingPage(messageOf(error)));
      await pause(RETRY_MS, signal);
    }
  }
}

applySavedTheme();
watchCredential(() => start());
addEventListener('hashchange', () => {
  const link = takeLink();
  if (link !== undefined) start(link);
});
start(takeLink());
