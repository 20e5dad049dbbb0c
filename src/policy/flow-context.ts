import type { Effect } from '../core/effect.ts';
import type { Seen } from '../core/flow.ts';
import type { Span } from '../inspect/text/span.ts';
import type { Destination } from './flow-destinations.ts';
import type { RuleContext } from './rules/rule.ts';

/** What the rules on text and data flow may know. Each answer may have to load first. */
export interface TextFacts {
  seen(): Seen;
  secretsIn(text: string): Span[];
  /** What a model that read this text was shown masks for. */
  hiddenIn(text: string): Span[];
}

/** What the built-in rules are given. */
export interface FlowContext extends RuleContext {
  effects: Effect[];
  text: TextFacts;
  /** Kept by `destinationsOf`, since several rules ask. */
  destinations: Destination[] | undefined;
}
