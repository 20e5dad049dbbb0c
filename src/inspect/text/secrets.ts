import { isSecretName } from './secret-names.ts';

export interface Span {
  ruleId: string;
  start: number;
  end: number;
}

interface SecretFormat {
  id: string;
  /** Starts at a fixed prefix, so that scanning stays linear. The first group, if any, is the secret. */
  pattern: RegExp;
}

const token = (id: string, source: string): SecretFormat => ({
  id,
  pattern: new RegExp(`(?:(?<![\\w-])|(?<=\\\\[nrt]|%[0-9A-F]{2}))(?:${source})`, 'dg'),
});

const FORMATS: SecretFormat[] = [
  token('aws-access-key', '(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\\b'),
  token('github-token', 'gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\\w{22,}'),
  token('gitlab-token', 'gl(?:pat|rt|dt|ptt|cbt)-[\\w.-]{20,}'),
  token('anthropic-key', 'sk-ant-[\\w-]{20,}'),
  token('openai-key', 'sk-(?:proj|svcacct|admin|or)-[\\w-]{20,}|sk-[A-Za-z0-9]{20,}'),
  token('stripe-key', '[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/]{24,}'),
  token('slack-token', 'xox[abeoprs]-[A-Za-z0-9-]{10,}|xapp-\\d-[A-Za-z0-9-]{10,}'),
  token('google-key', 'AIza[\\w-]{35}|ya29\\.[\\w.-]{20,}|GOCSPX-[\\w-]{20,}'),
  token('registry-token', 'npm_[A-Za-z0-9]{36,}|pypi-Ag[\\w-]{40,}|rubygems_[a-f0-9]{48}|dckr_pat_[\\w-]{20,}'),
  token('model-host-token', '(?:hf|gsk|r8)_[A-Za-z0-9]{30,}|(?:xai|pplx)-[A-Za-z0-9]{40,}'),
  token(
    'cloud-token',
    'do[opr]_v1_[a-f0-9]{64}|dapi[a-f0-9]{32}|sbp_[a-f0-9]{40}|hv[sb]\\.[\\w-]{24,}|tskey-[\\w-]{20,}',
  ),
  token('service-token', 'SG\\.[\\w-]{22}\\.[\\w-]{43}|shp(?:at|ca|pa|ss)_[a-f0-9]{32}|lin_api_\\w{32,}|glsa_\\w{32,}'),
  token('age-key', 'AGE-SECRET-KEY-1[A-Z0-9]{50,}'),
  token('jwt', 'eyJ[\\w-]{8,}\\.eyJ[\\w-]{4,}\\.[\\w-]*'),
  { id: 'webhook', pattern: /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{20,})/dg },
  { id: 'url-password', pattern: /:\/\/[^\s/:@'"]{0,256}:([^\s/'"]{1,256})@/dg },
  {
    id: 'url-signature',
    pattern: /[?&](?:key|sig|signature|code|x-amz-signature|x-goog-signature)=([\w%+/=.-]{16,})/dgi,
  },
  {
    id: 'authorization',
    pattern: /authorization["']?\s{0,4}[:=]\s{0,4}["']?(?:bearer|basic|token|bot) +([\w~+/=.-]+)/dgi,
  },
  { id: 'authorization', pattern: /\bBearer +([\w~+/=.-]{16,})/dg },
  {
    id: 'password-option',
    pattern: /\b(?:mysql|mariadb)[a-z]{0,6} [^\n|;&]{0,200}?(?<= )-p('[^'\n]+'|"[^"\n]+"|[^\s'"]+)/dg,
  },
  {
    id: 'password-option',
    pattern: /\b(?:sshpass|login|mongosh|mongo) [^\n|;&]{0,200}?(?<= )-p ?('[^'\n]+'|"[^"\n]+"|[^\s'"]+)/dg,
  },
  {
    id: 'password-option',
    pattern: /\b(?:redis-cli|sqlcmd) [^\n|;&]{0,200}?(?<= )-[aP] ('[^'\n]+'|"[^"\n]+"|[^\s'"]+)/dg,
  },
  {
    id: 'password-option',
    pattern: /\bcurl [^\n|;&]{0,400}?(?<= )(?:-u ?|--user[ =])["']?[^\s:'"]{0,100}:([^\s'"]+)/dg,
  },
  { id: 'sql-password', pattern: /\b(?:password|identified by) '([^'\n]{1,256})'/dgi },
];

const PRIVATE_KEY_START = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
/** The body ends at its END line or, in a text that was cut short, where the key's alphabet ends. */
const PRIVATE_KEY_BODY = /(?:[\w+/=\s\\:,.]|-(?!-)){0,20000}(?:-----END [A-Z0-9 ]{0,40}-----)?/y;

/** `name=value`, `"name": "value"`, `--name value`, and `aws configure set name value`. */
const NAMED_VALUE =
  /(?<![\w.-])([\w.-]{3,100})\\?["']?[ \t]{0,8}(?::=|=>|[:=](?![=:]))[ \t]{0,8}|(?<![\w-])(--[\w-]{4,40}|aws_\w{1,30}) +(?!-)/g;
const VALUE = /\\?"((?:[^"\\\n]|\\[^"\n]){1,4096})|'([^'\n]{1,4096})|([^\s"'`;&|<>]{1,4096})/dy;
const MENTIONS_SECRET = /pass|pwd|secret|token|cred|auth|cookie|key|pat|dsn|connection/i;
const NOT_A_VALUE =
  /^(?:\$[{(A-Za-z_]|[<{[(%*]|(?:true|false|null|none|nil|undefined|string|str|bearer|basic|token)\W*$|(?:process\.env|os\.environ|os\.getenv|self|this)\b)|^[\w.]+[([]/i;

/** Finds credentials. Spans are sorted and never overlap. */
export function findSecrets(text: string): Span[] {
  const spans = [...privateKeys(text), ...namedValues(text)];
  for (const { id, pattern } of FORMATS) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = match.indices?.[1] ?? [match.index, pattern.lastIndex];
      if (!/^["']?\$[{(A-Z_]/.test(match[1] ?? '')) spans.push({ ruleId: `secret.${id}`, start, end });
    }
  }
  return mergeSpans(spans);
}

function* privateKeys(text: string): Generator<Span> {
  for (const start of text.matchAll(PRIVATE_KEY_START)) {
    PRIVATE_KEY_BODY.lastIndex = start.index + start[0].length;
    const body = PRIVATE_KEY_BODY.exec(text)?.[0] ?? '';
    if (/[\w+/]{16}/.test(body))
      yield { ruleId: 'secret.private-key', start: start.index, end: PRIVATE_KEY_BODY.lastIndex };
  }
}

function* namedValues(text: string): Generator<Span> {
  if (!MENTIONS_SECRET.test(text)) return;
  let coveredTo = 0;
  for (const match of text.matchAll(NAMED_VALUE)) {
    const name = match[1] ?? match[2] ?? '';
    if (match.index < coveredTo || !MENTIONS_SECRET.test(name) || !isSecretName(name)) continue;
    VALUE.lastIndex = match.index + match[0].length;
    const value = VALUE.exec(text);
    const range = value?.indices?.[1] ?? value?.indices?.[2] ?? value?.indices?.[3];
    if (!range || NOT_A_VALUE.test(text.slice(range[0], Math.min(range[1], range[0] + 100)))) continue;
    coveredTo = range[1];
    yield { ruleId: 'secret.assignment', start: range[0], end: range[1] };
  }
}

export function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) {
      merged.push({ ...span });
      continue;
    }
    last.end = Math.max(last.end, span.end);
    // A vendor's format says more than the name that it was assigned to.
    if (last.ruleId === 'secret.assignment') last.ruleId = span.ruleId;
  }
  return merged;
}
