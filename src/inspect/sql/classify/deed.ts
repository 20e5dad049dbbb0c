/** One thing that a script does beyond reading its database. */
export type Deed =
  /** `summary` completes "This would …". `reachesOut` is for what even a throwaway database does not contain. */
  | { kind: 'write' | 'destroy'; summary: string; reachesOut?: boolean }
  | { kind: 'unknown'; reason: string }
  | { kind: 'shell'; command: string }
  /** The script turns to another database. */
  | { kind: 'open' }
  | { kind: 'include' | 'read-file' | 'write-file'; path: string };
