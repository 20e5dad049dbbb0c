import type { RE2JS } from 're2js';
import { messageOf, SallyportError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { PolicyDocument } from './document.ts';
import type { RegexTest } from './policy.ts';
import type { Problem } from './problem.ts';

/** The regular expressions of the loaded policies. They run in linear time, and the engine loads only if there are any. */
export class Regexes {
  readonly #compiled = new Map<string, RE2JS>();

  async add(document: PolicyDocument): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (const [index, rule] of (document.rules ?? []).entries()) {
      for (const [name, condition] of Object.entries(rule.when.args ?? {})) {
        for (const pattern of [condition.matches, condition.not?.matches]) {
          if (pattern === undefined) continue;
          const engine = await import('re2js');
          try {
            this.#compiled.set(pattern, engine.RE2JS.compile(pattern));
          } catch (error) {
            const message = `${messageOf(error)}. Patterns use RE2 syntax, with no lookahead or backreferences.`;
            problems.push({ path: ['rules', index, 'when', 'args', name], message });
          }
        }
      }
    }
    return problems;
  }

  readonly test: RegexTest = (pattern, text) => {
    const regex = this.#compiled.get(pattern);
    if (!regex || regex.programSize() * text.length > LIMITS.regexSteps) {
      throw new SallyportError('limit', 'an argument is too long for the pattern that a rule tests it with');
    }
    return regex.test(text);
  };
}
