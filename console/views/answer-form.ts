import type { Approval } from '../service/types.ts';
import { fill, h } from '../ui/dom.ts';
import { failureSlot, field, form, input, select } from '../ui/forms.ts';
import { icon } from '../ui/icons.ts';

const SCOPES = { '': 'This call only', session: 'For this session', always: 'Always' };

type Answer = (verb: 'approve' | 'reject', body: object) => Promise<void>;

export function answerForm({ grants, user }: Approval, answer: Answer): HTMLElement {
  const failure = failureSlot();
  const scope = select('remember', SCOPES);
  const reason = input('reason', { maxlength: 1000, placeholder: 'Optional, for the agent' });
  const saves = h('div.saves', { role: 'status' });
  scope.addEventListener('change', () =>
    fill(
      saves,
      scope.value && [
        h(
          'p',
          `${user} may then do this without asking, ${scope.value === 'always' ? 'until the grant is revoked' : 'in this session'}:`,
        ),
        grants.map((grant) => h('p', h('code', grant))),
      ],
    ),
  );
  return h(
    'footer.answer',
    form(
      'row',
      () => failure.attempt(() => answer('approve', { remember: scope.value || undefined })),
      grants.length > 0 && field('Scope', scope),
      h('button.primary', { 'data-approve': true }, icon('allow'), 'Approve'),
    ),
    form(
      'row.rejection',
      () => failure.attempt(() => answer('reject', { reason: reason.value.trim() || undefined })),
      field('Reason for rejecting', reason),
      h('button.danger', icon('deny'), 'Reject'),
    ),
    saves,
    failure.element,
  );
}
