import { COMMAND_RULES } from './commands.ts';
import { CRYPTO_RULES } from './crypto.ts';
import { DESERIALIZATION_RULES } from './deserialization.ts';
import { FILE_RULES } from './files.ts';
import { INJECTION_RULES } from './injection.ts';
import { REQUEST_RULES } from './requests.ts';
import type { CodeRule } from './rule.ts';
import { SECRET_RULES } from './secrets.ts';
import { SQL_INJECTION_RULES } from './sql.ts';
import { XSS_RULES } from './xss.ts';

export const DEFAULT_RULES: CodeRule[] = [
  ...INJECTION_RULES,
  ...COMMAND_RULES,
  ...SQL_INJECTION_RULES,
  ...XSS_RULES,
  ...FILE_RULES,
  ...SECRET_RULES,
  ...CRYPTO_RULES,
  ...DESERIALIZATION_RULES,
  ...REQUEST_RULES,
];
