import { afterAll } from 'vitest';
import { createScratch } from './scratch.mjs';
import { serveProcess, signIn } from './service.mjs';

/** A service in a process and a home of its own, which takes its callers to be on other machines. */
export async function remoteService(policy = {}, args = ['--url', 'https://gate.example.org']) {
  const scratch = createScratch();
  const file = scratch.write('policy.json', JSON.stringify({ version: 1, ...policy }));
  const server = await serveProcess(scratch, ['--policy', file, ...args]);
  afterAll(async () => {
    await server.stop();
    scratch.remove();
  });
  const { admin, withKey } = await signIn(server);
  let users = 0;
  const newAgent = async () => {
    const user = `user-${++users}`;
    const client = await withKey(user, 'agent');
    const remote = { url: server.url, key: client.key };
    return { user, client, remote, env: { SALLYPORT_URL: remote.url, SALLYPORT_KEY: remote.key } };
  };
  const recorded = async (user) => (await admin.get(`/v1/audit/calls?user=${user}`)).body.calls;
  return { ...server, scratch, admin, newAgent, recorded };
}
