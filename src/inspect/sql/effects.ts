import type { TextEffect } from '../../core/effect.ts';
import { OnDemand } from '../../core/on-demand.ts';
import type { Inspector } from '../expand.ts';
import type { SqlRefusal } from './refusal.ts';

export interface SqlEffect extends TextEffect {
  /** It runs in a database that lives only in the client's memory. */
  throwaway?: boolean;
  /** Set where the full gate judged it: whether the model pass was in force. */
  governed?: boolean;
  refusal?: SqlRefusal;
}

const classifier = new OnDemand(() => import('./classify/index.ts'));

export const inspectSqlEffect: Inspector = (effect, cwd, context) => classifier.get().classifySql(effect, cwd, context);
