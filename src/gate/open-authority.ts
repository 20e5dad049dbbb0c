import type { Authority } from './authority.ts';
import { type GateParts, Pipeline } from './gate.ts';
import type { Remote } from './remote/connection.ts';

/** Gives the means to make a door's gates: here, or in front of a service. Only the latter loads its client. */
export async function authorityMaker(remote: Remote | undefined): Promise<(parts: GateParts) => Authority> {
  if (!remote) return (parts) => new Pipeline(parts);
  const { RemoteGate } = await import('./remote/remote-gate.ts');
  return (parts) => new RemoteGate(parts, remote);
}
