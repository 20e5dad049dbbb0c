import type { Family } from '../lex/index.ts';
import { argument, type Call, isSwitchedOn, option } from '../read/events.ts';
import { OUTSIDE_CLUE } from '../read/outside-clue.ts';
import { MARKS, Risk, risksOfMark, type Value } from '../read/value.ts';
import { type CallTest, type CodeRule, hasRisk, type Sink, under } from './rule.ts';

const VERBS = 'get post put patch delete head';

/** The host is settled once a slash or a query follows it, or if the address is relative. */
const PAST_THE_HOST = /^(?:[^/?#]*\/\/[^/?#]+|[^/?#]*[^/?#:])[/?#]|^\/[^/]/;

/** Whether a part with this risk can choose the host. */
function choosesHost(url: Value | undefined, risk: number): boolean {
  if (!url || !hasRisk(url, risk) || url.kind === 'collection') return false;
  const part = [...url.text.matchAll(MARKS)].find(([mark]) => risksOfMark(mark) & risk);
  return !PAST_THE_HOST.test(url.text.slice(0, part?.index));
}

type UrlOf = (call: Call) => Value | undefined;

const at =
  (index: number): UrlOf =>
  (call) =>
    call.args[index]?.fields?.get('url') ??
    call.args[index]?.fields?.get('hostname') ??
    call.args[index]?.fields?.get('host') ??
    argument(call, index, 'url', 'uri');

/** The calls that make a request, and where its address is. */
const CLIENTS: Partial<Record<Family, [string, UrlOf][]>> = {
  python: [
    [
      `${under('requests httpx session Session() Client() AsyncClient() ClientSession()', VERBS)} urlopen *.urlopen *.urlretrieve`,
      at(0),
    ],
    [
      under('requests httpx session Session() Client() AsyncClient() ClientSession() PoolManager()', 'request stream'),
      at(1),
    ],
  ],
  javascript: [
    [
      `fetch node-fetch undici.fetch undici.request axios got request needle ky ${under('axios got superagent request ky needle', VERBS)} axios.request ${under('http https', 'get request')} page.goto newPage().goto`,
      at(0),
    ],
  ],
  ruby: [
    [`${under('HTTParty Faraday RestClient HTTP Excon', VERBS)} HTTP.get_response HTTP.post_form URI.open`, at(0)],
    ['URI.parse().open URI.parse().read URI().open URI().read', ({ receiver }) => receiver],
  ],
  php: [
    [
      `curl_init file_get_contents get_headers wp_remote_get wp_remote_post ${under('Http Client() $client', VERBS)}`,
      (call) => (call.name === 'file_get_contents' && !namesUrl(call.args[0]) ? undefined : call.args[0]),
    ],
    ['Client().request $client.request', at(1)],
    ['curl_setopt', ({ args }) => (args[1]?.name === 'CURLOPT_URL' ? args[2] : undefined)],
  ],
  go: [
    [under('http client Client DefaultClient', 'Get Post Head PostForm'), at(0)],
    ['http.NewRequest', at(1)],
    ['http.NewRequestWithContext', at(2)],
  ],
  java: [
    ['*.openConnection *.openStream', ({ receiver }) => receiver],
    [
      'HttpGet HttpPost HttpRequest.newBuilder newBuilder().uri Builder().url Jsoup.connect *.getForObject *.getForEntity *.postForObject *.postForEntity restTemplate.exchange',
      at(0),
    ],
  ],
  bash: [
    [
      'curl wget',
      ({ args }) =>
        args.find(
          (arg, index) =>
            arg.risks !== 0 &&
            !/^-(\w*[dHoOuFT]|-(data|header|output|user|form).*)$/.test(args[index - 1]?.text ?? '') &&
            !arg.text.startsWith('-'),
        ),
    ],
  ],
};

/** PHP opens files and URLs with one function. */
function namesUrl(value: Value | undefined): boolean {
  return (
    value !== undefined &&
    (/^https?:/.test(value.text) || /url|uri|link|src|host|endpoint|feed|target/i.test(value.name))
  );
}

function onRequests(
  test: (url: Value | undefined, call: Call) => boolean,
  families = Object.keys(CLIENTS),
): Partial<Record<Family, Sink[]>> {
  const sink = ([calls, urlOf]: [string, UrlOf]): [string, CallTest] => [calls, (call) => test(urlOf(call), call)];
  return Object.fromEntries(families.map((family) => [family, CLIENTS[family as Family]?.map(sink)]));
}

const followsRedirects = (call: Call): boolean =>
  option(call, 'redirect')?.text === 'follow' ||
  [
    'allow_redirects',
    'follow_redirects',
    'followRedirect',
    'followRedirects',
    'followAllRedirects',
    'maxRedirects',
  ].some((name) => isSwitchedOn(option(call, name)));

export const REQUEST_RULES: CodeRule[] = [
  {
    id: 'ssrf-unvalidated-url',
    name: 'Request to an Unchecked URL',
    description: 'Outside data chooses the host of a request.',
    category: 'ssrf',
    severity: 'high',
    cwe: 'CWE-918',
    hint: 'Check the host against a list of allowed ones before making the request.',
    callsNeed: [OUTSIDE_CLUE],
    sinks: onRequests((url) => choosesHost(url, Risk.url)),
  },
  {
    id: 'ssrf-redirect-follow',
    name: 'Redirects Followed from an Unchecked URL',
    description: 'A request to a host that outside data chooses is told to follow redirects.',
    category: 'ssrf',
    severity: 'medium',
    cwe: 'CWE-918',
    hint: 'Turn redirects off, or check the host of each one.',
    callsNeed: [OUTSIDE_CLUE],
    sinks: {
      ...onRequests(
        (url, call) => choosesHost(url, Risk.url) && followsRedirects(call),
        ['python', 'javascript', 'ruby', 'php'],
      ),
      ...onRequests(
        (url, { args }) => choosesHost(url, Risk.url) && args.some(({ text }) => /^-\w*L|^--location$/.test(text)),
        ['bash'],
      ),
    },
  },
];
