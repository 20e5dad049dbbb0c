export interface SecretFormat {
  id: string;
  /** The literal texts that a match starts with. */
  cues: string[];
  /** What follows the cue. Its first group, if it has one, is the secret. */
  rest: string;
}

const format = (id: string, cues: string, rest: string): SecretFormat => ({ id, cues: cues.split(' '), rest });

const ARGUMENT = `('[^'\\n]{1,200}'|"[^"\\n]{1,200}"|[^\\s'"]{1,200})`;
const OPTIONS = ' [^\\n|;&]{0,200}?(?<= )';
const GAP = '\\s{1,16}';
const BY = `(?:${GAP}(?:WITH|[Ww]ith)${GAP}\\S{1,40})?${GAP}(?:BY|[Bb]y)${GAP}`;

/** Keys that their own shape gives away. */
export const KEY_FORMATS: SecretFormat[] = [
  format('aws-access-key', 'AKIA ASIA ABIA ACCA', '[A-Z0-9]{16}\\b'),
  format('github-token', 'ghp_ gho_ ghu_ ghs_ ghr_', '[A-Za-z0-9]{30,}'),
  format('github-token', 'github_pat_', '\\w{22,}'),
  format('gitlab-token', 'glpat- glrt- gldt- glptt- glcbt-', '[\\w.-]{19,}[\\w-]'),
  format('sallyport-key', 'sallyport_', '[\\da-f]{12}_[\\da-f]{64}'),
  format('anthropic-key', 'sk-ant-', '[\\w-]{20,}'),
  format('openai-key', 'sk-', '(?:(?:proj|svcacct|admin|or|lf)-[\\w-]{20,}|[A-Za-z0-9]{20,})'),
  format('stripe-key', 'sk_live_ sk_test_ rk_live_ rk_test_', '[A-Za-z0-9]{16,}'),
  format('stripe-key', 'whsec_', '[A-Za-z0-9+/]{24,}'),
  format('slack-token', 'xox', '[abceoprs]-[A-Za-z0-9-]{10,}'),
  format('slack-token', 'xapp-', '\\d-[A-Za-z0-9-]{10,}'),
  format('google-key', 'AIza', '[\\w-]{35,}'),
  format('google-key', 'ya29. GOCSPX-', '[\\w.-]{19,}[\\w-]'),
  format('registry-token', 'npm_', '[A-Za-z0-9]{36,}'),
  format('registry-token', 'pypi-Ag rubygems_', '[\\w-]{40,}'),
  format('registry-token', 'dckr_pat_', '[\\w-]{20,}'),
  format('model-host-token', 'hf_ gsk_ r8_ xai- pplx- tvly-', '[A-Za-z0-9]{30,}'),
  format('model-host-token', 'nvapi- pcsk_ lsv2_', '[\\w-]{40,}'),
  format('cloud-token', 'dop_v1_ doo_v1_ dor_v1_ dapi sbp_ pul-', '[a-f0-9]{32,}'),
  format('cloud-token', 'hvs. hvb. tskey- sb_secret_ dp.pt. pscale_tkn_ pscale_pw_ nfp_ fo1_', '[\\w-]{24,}'),
  format('service-token', 'SG.', '[\\w-]{22}\\.[\\w-]{43}'),
  format('service-token', 'shpat_ shpca_ shppa_ shpss_', '[a-fA-F0-9]{32}'),
  format('service-token', 'lin_api_ glsa_ ntn_ sntryu_', '\\w{32,}'),
  format('service-token', 'ATATT3 sntrys_ glc_ figd_ PMAK- xkeysib- sq0atp- sq0csp- NRAK-', '[\\w+/=-]{22,}'),
  format('age-key', 'AGE-SECRET-KEY-1', '[A-Z0-9]{50,}'),
  format('jwt', 'eyJ', '[\\w-]{8,}\\.ey[\\w-]{4,}\\.[\\w-]{0,}'),
  format(
    'webhook',
    'hooks.slack.com/services/ discord.com/api/webhooks/ discordapp.com/api/webhooks/',
    '([\\w/-]{20,})',
  ),
  format('service-token', ':AA', '(?<=\\d{8}:(?=([\\w-]{34,200}))AA)'),
  format('service-token', 'key-', '[a-f0-9]{32}\\b'),
];

/** Places where a credential stands. What stands there may be a placeholder. */
export const CREDENTIAL_PLACES: SecretFormat[] = [
  format('url-password', '://', `[^\\s/:@'"]{0,256}:([^\\s/'"]{1,256})@`),
  format(
    'url-signature',
    '?key= &key= ?sig= &sig= ?signature= &signature= &Signature= ?code= &code= -Signature= -signature=',
    '([\\w%+/=.-]{16,})',
  ),
  format(
    'url-password',
    '://',
    '([A-Za-z0-9]{32,256})@(?:[\\w-]{1,63}\\.){0,3}(?:git(?:hub|lab)|dev\\.azure|bitbucket)\\.',
  ),
  format('password-option', '-pass', '(?:in|out|word)? pass:([^\\s\'"]{1,200})'),
  format('password-option', 'ConvertTo-SecureString', ` (?:-String )?${ARGUMENT} -AsPlainText`),
  format('password-option', 'echo', ` (?:-n )?${ARGUMENT} ?\\|[^\\n|;&]{1,50}--password-stdin`),
  format('basic-auth', 'auth=( BasicAuth( DigestAuth(', `["'][^"'\\n]{1,100}["'], ?["']([^"'\\n]{1,200})["']\\)`),
  format('authorization', 'Bearer', ' {1,4}([\\w~+/=.-]{16,})'),
  format('password-option', 'mysql mariadb', `[a-z]{0,6}${OPTIONS}-p${ARGUMENT}`),
  format('password-option', 'sshpass login mongosh mongo', `${OPTIONS}-p ?${ARGUMENT}`),
  format('password-option', 'redis-cli sqlcmd', `${OPTIONS}-[aP] ${ARGUMENT}`),
  format('password-option', 'smbclient rpcclient', `${OPTIONS}-U ?[^\\s%]{1,100}%([^\\s'"]{1,200})`),
  format('basic-auth', 'curl', `${OPTIONS}(?:-u ?|--user[ =])["']?[^\\s:'"]{0,100}:([^\\s'"]{1,200})`),
  format('sql-password', 'PASSWORD Password password', `${GAP}'([^'\\n]{1,200})'`),
  format('sql-password', 'IDENTIFIED Identified identified', `${BY}'([^'\\n]{1,200})'`),
  // Oracle's forms are also English, so they count only after a statement's verb.
  format(
    'sql-password',
    'IDENTIFIED Identified identified',
    `(?<=(?:CREATE|[Cc]reate|ALTER|[Aa]lter)${GAP}(?:USER|[Uu]ser|ROLE|[Rr]ole)${GAP}\\S{1,100}${GAP}\\w{10})${BY}"?([^\\s'";]{1,200})`,
  ),
  // A line of `.pgpass`.
  format(
    'password-file',
    ':5432: :6432:',
    '(?<=(?:^|\\s)[\\w.*-]{1,253}:\\d{4}:)[\\w*-]{1,63}:[a-z][\\w.@-]{0,62}:([^\\s:]{1,200})(?![^\\r\\n])',
  ),
  format('assignment', 'password', '(?<=\\blogin \\S{1,100} password) (\\S{1,200})'),
];
