const LINE_FEED = 10;

/** Splits bytes into lines. A line past `maxBytes` is dropped as it arrives, and comes as `undefined`. */
export function lineSplitter(maxBytes: number, onLine: (line: string | undefined) => void): (chunk?: Buffer) => void {
  let pieces: Buffer[] = [];
  let size = 0;
  const add = (piece: Buffer): void => {
    size += piece.length;
    if (size > maxBytes) pieces = [];
    else pieces.push(piece);
  };
  const flush = (): void => {
    const line =
      size > maxBytes
        ? undefined
        : Buffer.concat(pieces)
            .toString('utf8')
            .replace(/^\ufeff|\r$/g, '');
    [pieces, size] = [[], 0];
    onLine(line);
  };
  // No chunk marks the end of the input.
  return (chunk) => {
    if (!chunk) return size > 0 ? flush() : undefined;
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      add(chunk.subarray(start, end));
      flush();
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  };
}
