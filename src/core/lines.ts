import { TextDecoder } from 'node:util';

/** The lines of a stream, in UTF-8 or UTF-16 and with any line ends. A line past `maxChars` comes as `undefined`. */
export async function* readLines(
  stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxChars: number,
): AsyncGenerator<string | undefined> {
  let decoder: TextDecoder | undefined;
  let line: string | undefined = '';
  let afterReturn = false;
  for await (const chunk of stream) {
    decoder ??= new TextDecoder(
      chunk[0] === 0xff || chunk[1] === 0 ? 'utf-16le' : chunk[0] === 0xfe || chunk[0] === 0 ? 'utf-16be' : 'utf-8',
    );
    const text: string = decoder.decode(chunk, { stream: true });
    const pieces = (afterReturn ? text.replace(/^\n/, '') : text).split(/\r\n?|\n/);
    if (text !== '') afterReturn = text.endsWith('\r');
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) {
        yield line;
        line = '';
      }
      line = line === undefined || line.length + piece.length > maxChars ? undefined : line + piece;
    }
  }
  if (line !== '') yield line;
}
