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
  // A datasource is served by our executor, which can ask the database what a name means.
  const confirmed = settings !== bindingOf(policy, call.tool)?.sql;
  const rules = { ...rulesFor(settings, sqlCaller(policy.document, call.user)), confirmed };
  return effects.map((effect): Effect | SqlEffect => {
    if (effect.kind !== 'sql') return effect;
    const { governed, refusal } = checkStatement(effect.text, rules);
    return { ...effect, language: rules.dialect, inspected: true, governed, ...(refusal && { refusal }) };
  });
}

function gateSettings(policy: Policy, { tool, args, user, origin }: PreparedCall): SqlGateSettings | undefined {
  const bound = bindingOf(policy, tool)?.sql;
  // Another server's tool may have the name of ours, and has nothing to do with the datasources.
  if (tool !== 'execute_sql' || origin?.launch) return bound;
  const datasource = chosenDatasource(policy.document, user, args.datasource)?.[1];
  return origin ? datasource : (bound ?? datasource);
}
