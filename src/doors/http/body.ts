import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { endOfJsonString, printable, truncate } from '../../core/text.ts';
import { ApiError } from './errors.ts';
import { HTTP_LIMITS } from './limits.ts';

const PROBLEMS_TOLD = 3;
/** It also drops a byte order mark. */
const UTF8 = new TextDecoder('utf-8', { fatal: true });

const invalid = (message: string): ApiError => new ApiError('invalid_request', message);

/** No body reads as an empty object. */
export async function readJsonBody(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  const bytes = await readBytes(request, maxBytes);
  if (bytes.length === 0) return {};
  const { 'content-type': type = '', 'content-encoding': encoding = 'identity' } = request.headers;
  if (!/^application\/([\w.-]+\+)?json\s*(;|$)/i.test(type) || encoding !== 'identity')
    throw new ApiError('unsupported_media_type', 'Send the body uncompressed, with Content-Type: application/json');
  return parseJson(bytes);
}

export function parseJson(bytes: Uint8Array): unknown {
  try {
    const text = UTF8.decode(bytes);
    checkNesting(text);
    return JSON.parse(text);
  } catch (error) {
    throw error instanceof ApiError ? error : invalid('The body is not valid JSON in UTF-8.');
  }
}

function readBytes(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = (): ApiError => new ApiError('too_large', `The body may have at most ${maxBytes} bytes.`);
  const cutShort = (): ApiError => invalid('The body was cut short.');
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > maxBytes) return reject(tooLarge());
    if (request.destroyed) return reject(cutShort());
    const chunks: Buffer[] = [];
    let size = 0;
    const keep = (chunk: Buffer): void => {
      size += chunk.length;
      chunks.push(chunk);
      if (size <= maxBytes) return;
      chunks.length = 0;
      request.off('data', keep);
      reject(tooLarge());
    };
    request.on('data', keep);
    request.on('end', () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
    request.on('close', () => request.readableEnded || reject(cutShort()));
  });
}

/** Runs before parsing, which would spend memory on each bracket. */
function checkNesting(text: string): void {
  const { bodyDepth, bodyContainers } = HTTP_LIMITS;
  let depth = 0;
  let containers = 0;
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '"') {
      index = endOfJsonString(text, index) - 1;
      if (index < 0) return;
    } else if (char === '{' || char === '[') {
      if (++depth > bodyDepth) throw invalid(`The body is nested more than ${bodyDepth} levels deep.`);
      if (++containers > bodyContainers)
        throw new ApiError('too_large', `The body holds more than ${bodyContainers} objects and lists.`);
    } else if (char === '}' || char === ']') depth--;
  }
}

export function validated<T>(schema: z.ZodType<T>, value: unknown, part: 'body' | 'query'): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, PROBLEMS_TOLD)
    .map(({ path, message }) => printable(truncate(path.length > 0 ? `${path.join('.')}: ${message}` : message, 200)));
  throw invalid(`The ${part} is not valid. ${problems.join('; ')}`);
}
