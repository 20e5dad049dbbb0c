import { resolve } from 'node:path';
import { SallyportError } from '../core/errors.ts';
import { printable } from '../core/text.ts';
import { loadPolicy } from '../gate/load-policy.ts';
import { type Machine, projectRoot, readMachine } from '../gate/machine.ts';
import { policyFileIn, projectPolicyFile, readPolicyFile, setTrust } from '../gate/policy-files.ts';
import { DEFAULT_POLICY, tightening } from '../policy/layers.ts';
import { print } from './terminal.ts';

export async function trust(
  given: string | undefined,
  options: { revoke?: boolean; policy?: string },
): Promise<number> {
  const machine = readMachine();
  const named = given ?? options.policy;
  const path = named === undefined ? projectPolicyFile('.', projectRoot('.', machine)) : resolve(named);
  if (path === undefined)
    throw new SallyportError('usage', 'This workspace has no sallyport.yaml, sallyport.yml or sallyport.json.');
  if (options.revoke) {
    setTrust(path, undefined, machine);
    print(`${printable(path)} can now only tighten your own policy.`);
  } else {
    await trustFile(path, machine);
  }
  return 0;
}

/** Records the file's digest, and says what that loosens. */
export async function trustFile(path: string, machine: Machine): Promise<void> {
  await loadPolicy({ policy: path, folders: [process.cwd()] }, machine);
  const file = await readPolicyFile(path);
  const userFile = policyFileIn(machine.state);
  const { ignored } = tightening(userFile ? (await readPolicyFile(userFile)).document : DEFAULT_POLICY, file.document);
  setTrust(path, file.digest, machine);
  print(`Trusted ${printable(path)} as it is now. After an edit, run: sallyport trust`);
  if (ignored.length > 0)
    print(
      `  It loosens your policy with: ${printable(ignored.join(', '))}. To undo that, run: sallyport trust --revoke`,
    );
}
