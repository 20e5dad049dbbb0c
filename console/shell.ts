import { linkTo } from './address.ts';
import { shortcuts } from './keyboard.ts';
import { PAGES, route } from './router.ts';
import { Pending } from './service/pending.ts';
import type { Session } from './service/session.ts';
import type { PolicyState } from './service/types.ts';
import { switchTheme } from './theme.ts';
import { fill, h } from './ui/dom.ts';
import { count } from './ui/format.ts';
import { type IconName, icon } from './ui/icons.ts';
import { brand, notice } from './ui/parts.ts';
import type { Context } from './views/view.ts';

const POLICY_EVERY_MS = 60_000;

const iconButton = (name: IconName, label: string, onclick: () => void): HTMLElement =>
  h('button.icon-button', { 'aria-label': label, title: label, 'data-icon': name, onclick }, icon(name));

/** The frame around every view of a signed-in person. */
export function shell(session: Session & { signal: AbortSignal }, told: string | undefined, leave: () => void): Node[] {
  const { client, me, signal } = session;
  const context: Context = { ...session, pending: new Pending(client, me.role !== 'agent', signal) };
  const waiting = h('span.count');
  const links = PAGES.flatMap(({ path, title, icon: name, isFor }) =>
    name && isFor(me) ? h('a', { href: linkTo(path) }, icon(name), h('span', title), path === 'inbox' && waiting) : [],
  );
  const main = h('main', { tabindex: -1 });
  const help = shortcuts(signal);

  let pageTitle = '';
  const showCount = (): void => {
    const { total } = context.pending;
    fill(waiting, total > 0 && count(total));
    document.title = `${total > 0 ? `(${count(total)}) ` : ''}${pageTitle} · Sallyport`;
  };
  context.pending.addEventListener('change', showCount, { signal });
  route(context, main, (title, section) => {
    pageTitle = title;
    for (const link of links) link.ariaCurrent = link.hash === linkTo(section) ? 'page' : null;
    showCount();
  });

  const account = h(
    'div.account',
    h('div.who', h('strong', me.user), h('span.muted', `Role: ${me.role}`)),
    iconButton('keyboard', 'Keyboard shortcuts', () => help.showModal()),
    iconButton('theme', 'Switch between light and dark', switchTheme),
    me.keyId !== undefined && iconButton('leave', 'Sign out', leave),
  );
  return [
    h('button.skip', { onclick: () => main.focus() }, 'Skip to the content'),
    h('header.sidebar', brand(), h('nav', { 'aria-label': 'Views' }, links), account),
    h('div.content', outageBanner(context), standingNotices(context, told), main),
    help,
  ];
}

function outageBanner({ client, signal }: Context): HTMLElement {
  const banner = h('div.outage');
  const show = (): void =>
    fill(banner, client.outage && notice('deny', `${client.outage} Reconnecting… What you see may be out of date.`));
  client.addEventListener('down', show, { signal });
  client.addEventListener('up', show, { signal });
  return banner;
}

function standingNotices({ client, me, signal }: Context, told: string | undefined): HTMLElement {
  const ofPolicy = h('div.notices');
  const look = async (): Promise<void> => {
    const policy = await client.get<PolicyState>('policy').catch(() => undefined);
    if (!policy) return;
    fill(
      ofPolicy,
      policy.stale &&
        notice('review', 'The policy has a mistake, so the one before stays in force. See the service’s log.'),
      !policy.enforced &&
        notice('review', 'The policy is in report mode: decisions are recorded, and nothing is stopped.'),
    );
  };
  if (me.role !== 'agent') {
    const timer = setInterval(look, POLICY_EVERY_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
    client.addEventListener('up', look, { signal });
    look();
  }
  const isOpen = me.keyId === undefined;
  if (told && !isOpen) {
    const ofLink = notice('review', `${told} You are still signed in as ${me.user}.`);
    addEventListener('hashchange', () => ofLink.remove(), { signal });
    return h('div.notices', ofLink, ofPolicy);
  }
  return h(
    'div.notices',
    isOpen && notice('review', 'This service runs without authentication. Whoever can reach it can approve calls.'),
    ofPolicy,
  );
}
