export const ARGUMENT_ROLES = [
  'shell',
  'cwd',
  'read',
  'search',
  'filter',
  'list',
  'write',
  'delete',
  'move',
  'patch',
  'url',
  'urls-in-text',
  'sql',
  'code',
] as const;
export type ArgumentRole = (typeof ARGUMENT_ROLES)[number];
