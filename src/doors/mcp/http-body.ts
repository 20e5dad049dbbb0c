import type { IncomingMessage, ServerResponse } from 'node:http';
import { writeJson } from './json.ts';
import { CODES, failure, type Message } from './message.ts';

/** Gives nothing as soon as the body is known to be larger than `maxBytes`. */
export function readBody(stream: IncomingMessage, maxBytes: number): Promise<string | undefined> {
  if (Number(stream.headers['content-length']) > maxBytes) return Promise.resolve(undefined);
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let size = 0;
    stream.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) return void chunks.push(chunk);
      chunks = [];
      resolve(undefined);
    });
    stream.on('end', () =>
      resolve(
        Buffer.concat(chunks)
          .toString('utf8')
          .replace(/^\ufeff/, ''),
      ),
    );
    stream.on('error', reject);
  });
}

export function sendJson(response: ServerResponse, status: number, message: Message): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(writeJson(message));
}

export function sendError(response: ServerResponse, status: number, problem: string): void {
  sendJson(response, status, failure(null, CODES.invalidRequest, problem));
}

/** Aborts if the caller hangs up before the answer is complete. */
export function hangUp(response: ServerResponse): AbortSignal {
  const gone = new AbortController();
  if (response.destroyed) gone.abort();
  response.on('close', () => response.writableEnded || gone.abort());
  return gone.signal;
}
