import { type ChangeAction, describeTarget, type PathEffect } from '../../core/effect.ts';
import { onKind } from './on-kind.ts';
import { coversFolder, describe } from './paths.ts';
import type { Rule } from './rule.ts';

function namesOf(effect: PathEffect): string[] {
  const { alias } = effect;
  return alias ? [describeTarget(effect), describeTarget({ ...effect, path: alias })] : [describeTarget(effect)];
}

const onGuardChange = (wanted: ChangeAction): Rule['onEffect'] =>
  onKind('change', ({ domain, action, summary }) => domain === 'guard' && action === wanted && summary);

export const GUARD_RULES: Rule[] = [
  {
    id: 'guard.state',
    summary: 'Touch `SALLYPORT_HOME`, or approve, trust or uninstall through Sallyport',
    decisions: ['deny', 'deny', 'deny'],
    floor: 'deny',
    hint: 'Only a person can do this, from their own terminal.',
    onPath(effect, { policy: { places } }) {
      if (effect.remote) return undefined;
      const removesIt =
        effect.kind === 'delete' && !effect.ifUnset && coversFolder(effect) && places.holdsState(effect.path);
      return removesIt || namesOf(effect).some((path) => places.isState(path))
        ? `${describe(effect)}, where Sallyport keeps its state`
        : undefined;
    },
    onEffect: onGuardChange('destroy'),
    examples: { match: ['ls "$SALLYPORT_HOME"', 'sallyport trust'], noMatch: ['sallyport check ls'] },
  },
  {
    id: 'guard.settings',
    summary: "Change a policy file, an agent's hook or MCP settings, or git's hooks",
    decisions: ['review', 'deny', 'deny'],
    floor: 'review',
    hint: 'Show the change to a person and let them make it.',
    onPath(effect, { policy: { places } }) {
      if (effect.kind === 'read' || effect.remote || (effect.kind === 'write' && effect.mode === 'create'))
        return undefined;
      const touches = namesOf(effect).some((path) => places.isGuardFile(path) || places.isGuardFolder(path));
      return touches ? `${describe(effect)}, which controls what an agent may do or what git runs` : undefined;
    },
    onEffect: onGuardChange('apply'),
    examples: {
      match: [
        'echo "{}" > .claude/settings.local.json',
        'rm -r .claude',
        'cp x .git/hooks/pre-commit',
        { tool: 'Edit', args: { file_path: 'Sallyport.YAML' } },
      ],
      noMatch: ['cat .claude/settings.json', 'echo x > .claude/commands/test.md', 'mkdir -p .claude'],
    },
  },
];
