import { h } from '../ui/dom.ts';
import { failureSlot } from '../ui/forms.ts';
import { empty, heading, table, time } from '../ui/parts.ts';
import { Region } from '../ui/region.ts';
import type { Context, View } from './view.ts';

type Grant = Record<'id' | 'description' | 'user' | 'workspace' | 'scope' | 'createdAt', string>;

export function grantsView(context: Context): View {
  const { client, me } = context;
  const region = new Region(context);
  const failure = failureSlot();
  const revoke = ({ id }: Grant): Promise<void> =>
    failure.attempt(() => client.delete(`grants/${id}`).then(() => region.reload()));
  region.load(async (signal) => {
    const { grants } = await client.get<{ grants: Grant[] }>('grants', {}, signal);
    if (grants.length === 0)
      return h(
        'div.card',
        empty('shield', 'No grants', 'Approving a request for its session, or always, saves one here.'),
      );
    const rows = grants.map((grant) => [
      [h('code', grant.description), h('p.muted', `Workspace: ${grant.workspace}`)],
      grant.user,
      grant.scope === 'always' ? 'Always' : 'One session',
      time(grant.createdAt),
      me.role !== 'agent' && h('button.danger', { onclick: () => revoke(grant) }, 'Revoke'),
    ]);
    return h('section.card.flush', table('Grants', ['Allows', 'User', 'Lasts', 'Saved', 'Action'], rows));
  });
  return {
    element: h(
      'div.stack',
      heading('Grants', 'What agents may do without asking again.'),
      failure.element,
      region.element,
    ),
  };
}
