import { fill, h } from '../ui/dom.ts';
import { failureSlot, field, form, input } from '../ui/forms.ts';
import { brand, notice } from '../ui/parts.ts';

export function signInPage(told: string | undefined, signIn: (pasted: string) => Promise<void>): HTMLElement {
  const secret = input('key', { type: 'password', required: true, placeholder: 'sallyport_…' });
  const failure = failureSlot();
  fill(failure.element, told && notice('deny', told));
  return h(
    'main.gateway',
    brand(),
    form(
      'card.stack',
      () => failure.attempt(() => signIn(secret.value)),
      h('h1', 'Sign in'),
      failure.element,
      field('Key or sign-in link', secret),
      h('button.primary', 'Sign in'),
    ),
    h('p.muted', 'For a new link, ask an admin, or run ', h('code', 'sallyport keys link'), ' where the service runs.'),
  );
}

export const waitingPage = (why: string): HTMLElement =>
  h(
    'main.gateway',
    brand(),
    h('div.card.stack', h('h1', 'Reconnecting…'), h('p.muted', `${why} This page goes on by itself when it can.`)),
  );
