import { describeTarget, type Effect } from '../core/effect.ts';
import { printable, truncate } from '../core/text.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Masker } from '../inspect/text/mask.ts';
import { paint } from './terminal.ts';

const EFFECTS_SHOWN = 30;

export function describeVerdict(verdict: Verdict, masker: Masker): string {
  const effects = verdict.effects.filter((effect) => effect.kind !== 'shell' || !effect.inspected);
  const lines = [paint(verdict.decision, verdict.decision) + (verdict.enforced ? '' : ' (report mode: not enforced)')];
  for (const [index, { ruleId, decision, message, hint }] of verdict.findings.entries()) {
    lines.push(`  ${paint(decision, ruleId)}  ${message}`);
    if (verdict.findings[index + 1]?.hint !== hint) lines.push(paint('dim', `    ${printable(hint)}`));
  }
  if (effects.length > 0) lines.push('effects');
  for (const effect of effects.slice(0, EFFECTS_SHOWN)) {
    const where = effect.remote ? ` on ${effect.remote}` : '';
    lines.push(`  ${effect.kind.padEnd(8)}${printable(truncate(masker.text(describeEffect(effect) + where), 160))}`);
  }
  if (effects.length > EFFECTS_SHOWN) lines.push(`  and ${effects.length - EFFECTS_SHOWN} more`);
  return lines.join('\n');
}

function describeEffect(effect: Effect): string {
  switch (effect.kind) {
    case 'read':
      return `${describeTarget(effect)} (${effect.exposure})`;
    case 'write':
    case 'delete':
      return describeTarget(effect) + (effect.recursive ? ' and all below it' : '');
    case 'run':
      return [effect.program, ...effect.args].join(' ');
    case 'connect':
      return `${effect.host} (${effect.address}${effect.sendsData ? ', sends data' : ''})`;
    case 'change':
      return `${effect.domain}: ${effect.summary}`;
    case 'secret':
      return `${effect.name} (${effect.exposure})`;
    case 'opaque':
      return effect.reason;
    default:
      return `(not inspected) ${effect.path ?? effect.text.trim()}`;
  }
}
