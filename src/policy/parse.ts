/** Loaded only when there is a policy to read, which keeps the YAML library off the default path. */
import { checkMeaning } from './check-meaning.ts';
import { checkShape } from './check-shape.ts';
import type { PolicyDocument } from './document.ts';
import { type PolicySource, rejectProblems } from './source.ts';
import { readYaml } from './yaml.ts';

type Origin = Omit<PolicySource, 'document'>;

export function policyFromData(data: unknown, origin: Origin): PolicySource {
  const shaped = checkShape(data);
  rejectProblems(origin, Array.isArray(shaped) ? shaped : checkMeaning(shaped));
  return { ...origin, document: shaped as PolicyDocument };
}

export function policyFromText(text: string, name: string, folder: string): PolicySource {
  const { data, lineOf } = readYaml(text, name, 'policy');
  return policyFromData(data, { name, folder, lineOf });
}
