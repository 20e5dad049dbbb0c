import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect as connectTcp, isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { bareHost } from './addresses.ts';

/** How long an address has to itself before the next is tried beside it, as when IPv6 is broken. */
const HEAD_START_MS = 250;
const HEADER_BYTES = 64 * 1024;

export async function connectBySystem(address: string, port: number, signal: AbortSignal): Promise<Duplex> {
  const socket = connectTcp({ host: address, port, signal });
  await once(socket, 'connect');
  return socket;
}

/** The first connection that opens. It lasts until `signal` aborts. */
function firstToConnect(
  addresses: string[],
  port: number,
  connect: typeof connectBySystem,
  signal: AbortSignal,
): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const waiting = [...addresses];
    let failures = 0;
    let timer: NodeJS.Timeout | undefined;
    const tryNext = async (): Promise<void> => {
      clearTimeout(timer);
      const address = waiting.shift();
      if (address === undefined || signal.aborted) return;
      timer = setTimeout(tryNext, HEAD_START_MS).unref();
      try {
        const socket = (await connect(address, port, signal)).on('error', () => {});
        if (signal.aborted) socket.destroy();
        else signal.addEventListener('abort', () => socket.destroy());
        waiting.length = 0;
        resolve(socket);
      } catch (error) {
        if (++failures === addresses.length) reject(error);
        else void tryNext();
      }
    };
    void tryNext();
  });
}

export interface Get {
  url: URL;
  addresses: string[];
  headers: Record<string, string>;
  connect: typeof connectBySystem;
  /** Closes the connection. */
  signal: AbortSignal;
}

/** One request, on a connection that we opened. No agent takes part, so no second look-up and no proxy can. */
export async function get({ url, addresses, headers, connect, signal }: Get): Promise<IncomingMessage> {
  const isSecure = url.protocol === 'https:';
  const host = bareHost(url).replace(/\.$/, '');
  const socket = await firstToConnect(addresses, Number(url.port) || (isSecure ? 443 : 80), connect, signal);
  const secured = (): Duplex =>
    connectTls({
      socket,
      host,
      ...(!isIP(host) && { servername: host }),
      rejectUnauthorized: true,
      ALPNProtocols: ['http/1.1'],
    });
  return new Promise((resolve, reject) => {
    request({
      createConnection: () => (isSecure ? secured() : socket),
      path: url.pathname + url.search,
      headers: { host: url.host, ...headers },
      maxHeaderSize: HEADER_BYTES,
      signal,
    })
      .on('response', resolve)
      .on('error', reject)
      .on('close', () => reject(new Error('the connection closed with no response')))
      .end();
  });
}
