import { effectList } from '../call/effects.ts';
import { findingList } from '../call/findings.ts';
import type { Verdict } from '../service/types.ts';
import { fill, h } from '../ui/dom.ts';
import { field, form, input, select } from '../ui/forms.ts';
import { badge, empty, heading, notice, section } from '../ui/parts.ts';
import { Region } from '../ui/region.ts';
import { checkIn } from './imagined-project.ts';
import { KINDS, type Kind, unwrapped } from './playground-kinds.ts';
import type { Context, View } from './view.ts';

const FOLDER = '/home/you/project';
const ASSUMPTIONS_SHOWN = 8;
const MEANINGS = { allow: 'It would run.', review: 'It would wait for a person.', deny: 'It would be refused.' };

export function playgroundView(context: Context): View {
  const result = new Region(context);
  result.element.ariaLive = 'polite';
  const text = h('textarea', {
    rows: 7,
    required: true,
    spellcheck: 'false',
    autocapitalize: 'off',
    'data-search': true,
  });
  const folder = input('folder', { value: FOLDER });
  const branch = input('branch', { value: 'main' });
  const unsaved = input('unsaved', { type: 'checkbox', checked: true });
  const [languageSlot, examples] = [h('div.language'), h('div.row.examples')];
  const drafts = new Map<Kind, string>();
  let [kind] = KINDS;
  let language = select('language', {});

  async function check(): Promise<void> {
    const bare = unwrapped(text.value);
    if (bare !== text.value) text.value = bare;
    const project = {
      folder: `/${folder.value.trim().replace(/^\/|\/$/g, '') || FOLDER.slice(1)}`,
      branch: branch.value.trim() || 'main',
      hasUnsavedWork: unsaved.checked,
    };
    await result.load(async (signal) => {
      const { verdict, assumed } = await checkIn(
        project,
        kind.callOf(text.value, language.value),
        context.client,
        signal,
      );
      return explanation(verdict, assumed);
    });
    // On a phone the verdict is below the form.
    result.element.querySelector('h2')?.scrollIntoView({ block: 'nearest' });
  }

  function tryExample(example: string): void {
    text.value = example;
    language.selectedIndex = 0;
    check();
  }

  function choose(chosen: Kind): void {
    drafts.set(kind, text.value);
    kind = chosen;
    text.value = drafts.get(kind) ?? '';
    text.placeholder = Object.values(kind.examples)[0] ?? '';
    language = select('language', kind.languages ?? {});
    fill(languageSlot, kind.languages && field('Language', language));
    const buttons = Object.entries(kind.examples).map(([label, example]) =>
      h('button.chip', { type: 'button', onclick: () => tryExample(example) }, label),
    );
    fill(examples, h('span.muted', 'Try'), buttons);
    result.load(async () =>
      h('div.card', empty('terminal', 'No verdict yet', 'Paste something to check, or try an example.')),
    );
  }

  const kinds = KINDS.map((each) =>
    h(
      'label',
      h('input', { type: 'radio', name: 'kind', checked: each === kind, onchange: () => choose(each) }),
      each.label,
    ),
  );
  const editor = form(
    'card.stack',
    check,
    h('div.segments', { role: 'radiogroup', 'aria-label': 'Kind of text' }, kinds),
    field('Text to check', text),
    languageSlot,
    examples,
    h(
      'details',
      h('summary', 'The imagined project'),
      h('div.row.fields', field('Folder', folder), field('Branch', branch)),
      h('label.row', unsaved, 'It has uncommitted and unmerged work'),
    ),
    h('div.row', h('button.primary', 'Check'), h('span.muted.for-keyboards', h('kbd', 'Ctrl'), ' ', h('kbd', 'Enter'))),
  );
  text.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
    if (key === 'Enter' && (ctrlKey || metaKey)) editor.requestSubmit();
  });
  choose(kind);
  const about = 'See what the policy in force would say. Nothing is run, and nothing is recorded.';
  return { element: h('div.stack', heading('Playground', about), h('div.halves', editor, result.element)) };
}

function explanation({ decision, enforced, findings, effects }: Verdict, assumed: string[]): HTMLElement {
  const isReported = !enforced && decision !== 'allow';
  const more = assumed.length > ASSUMPTIONS_SHOWN ? '; and so on' : '';
  return h(
    'section.card.request',
    { 'aria-label': 'Verdict' },
    h('header', badge(decision), h('h2', MEANINGS[decision])),
    isReported && notice('review', 'That is if the policy were enforced. In report mode, the call runs all the same.'),
    section('Why', findings.length > 0 ? findingList(findings) : h('p.muted', 'No rule objects.')),
    section('Effects', effectList(effects)),
    assumed.length > 0 &&
      section(
        'Assumed',
        h('p.muted', `In the imagined project, ${assumed.slice(0, ASSUMPTIONS_SHOWN).join('; ')}${more}.`),
      ),
  );
}
