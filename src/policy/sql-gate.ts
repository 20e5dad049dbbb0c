import type { PreparedCall } from '../core/call.ts';
import type { Effect } from '../core/effect.ts';
import { OnDemand } from '../core/on-demand.ts';
import type { SqlEffect } from '../inspect/sql/effects.ts';
import { bindingOf } from './bind.ts';
import type { Policy } from './policy.ts';
import type { SqlGateSettings } from './sections/sql.ts';
import { chosenDatasource, sqlCaller } from './sql-access.ts';

const gate = new OnDemand(() => import('./sql-rules.ts'));

/** Puts the SQL in a call's own arguments through the full gate, where its binding or its datasource asks for that. */
export function withSqlGate(policy: Policy, call: PreparedCall, effects: Effect[]): Effect[] {
  const settings = effects.some(({ kind }) => kind === 'sql') && gateSettings(policy, call);
  if (!settings) return effects;
  const { checkStatement, rulesFor } = gate.get();
  const rules = rulesFor(settings, sqlCaller(policy.document, call.user));
  return effects.map((effect): Effect | SqlEffect => {
    if (effect.kind !== 'sql') return effect;
    const { governed, refusal } = checkStatement(effect.text, rules);
    return { ...effect, language: rules.dialect, inspected: true, governed, ...(refusal && { refusal }) };
  });
}

function gateSettings(policy: Policy, { tool, args, user }: PreparedCall): SqlGateSettings | undefined {
  const datasource = tool === 'execute_sql' ? chosenDatasource(policy.document, user, args.datasource) : undefined;
  return bindingOf(policy, tool)?.sql ?? datasource?.[1];
}
