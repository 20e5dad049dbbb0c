const MB = 1024 * 1024;

/** `docs/code.md` lists these for users. */
export const CODE_LIMITS = {
  sourceChars: 16 * MB,
  tokens: 2_000_000,
  nesting: 400,
  /** How much of a built string is remembered. What its unknown parts may hold is never forgotten. */
  valueChars: 4096,
  /** The lengths of all the strings that the code builds, step by step. */
  builtChars: 64 * MB,
  violationsPerRule: 1000,
  matchedChars: 200,
  fenceChars: 4 * MB,
  /** How much of a line of prose decides what it is. */
  proseLineChars: 1024,
  streams: 1000,
  /** An edit to a larger file is scanned by itself. */
  editedBytes: 2 * MB,
  /** The edits of one call, times the size of the file that they are applied to. */
  editWork: 256 * MB,
} as const;
