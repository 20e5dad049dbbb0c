/** Where a call can send what its session has seen. */
import type { RunEffect } from '../core/effect.ts';
import { matchesWildcard } from '../inspect/glob.ts';
import { stringsIn } from '../inspect/text/leaves.ts';
import { parseUrl } from '../inspect/urls.ts';
import { bindingOf, valuesAt } from './bind.ts';
import { hasOwnPlace, onlyReads } from './flow-names.ts';
import { FORGES, isDatabaseStep, type JudgedCall, labelsOf, programOf } from './flow-sources.ts';
import { matchesHost } from './name-matching.ts';
import { TOOLS_WITHOUT_EFFECTS } from './well-known-tools.ts';

export interface Destination {
  name: string;
  listed: boolean;
  /** A server on this machine, reached from a shell. */
  own?: boolean;
}

const MAIL_FIELDS = ['to', 'cc', 'bcc', 'recipient', 'recipients', 'to_email'];
const RECIPIENTS = [...MAIL_FIELDS, 'email', 'emails', 'channel', 'channel_id', 'phone', 'attendees'];
const ADDRESS_ARGUMENT = /(?:url|uri|href|link|endpoint|webhook)s?$/i;
const WHOLE_URL = /^\s*(?:https?|wss?|ftp):\/\/\S+\s*$/i;
const THIS_MACHINE = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
const FORGE_VERB = /^(?:create|new|comment|edit|note|review|upload)$/;
const FORGE_REQUEST = /^(?:-[fF]|--(?:raw-)?field|--input|(?:-X|--method=)?(?:POST|PUT|PATCH))$/;
const ASKS_A_HOST = /^(?:dig|drill|nslookup|host|getent|ping6?|traceroute|whois|mail|mailx|sendmail|mutt|msmtp)$/;
/** They take a URL in place of a package, a bucket or a page. */
const TAKES_URL =
  /^(?:npm|npx|pnpm|yarn|bun|deno|pip3?|uv|cargo|aws|gsutil|gcloud|open|xdg-open|lynx|w3m|links|chromium|firefox)$/;
const URL_ARGUMENT = /^(?:--[\w-]+=)?(?:\w+\+)?((?:https?|wss?|ftp|ssh|git|s3|gs):\/\/.*)/i;

/** Where a program sends, if its effects do not already say. */
function namedByProgram(run: RunEffect): string[] {
  const program = programOf(run);
  const operands = run.args.filter((arg) => !arg.startsWith('-'));
  const hosts = (pattern: RegExp): string[] => run.args.flatMap((arg) => hostOf(pattern.exec(arg)?.[1] ?? ''));
  if (FORGES.test(program)) {
    const verbs = operands.slice(0, run.args[0]?.startsWith('-') ? 3 : 2);
    const isWrite = verbs.some((word) => FORGE_VERB.test(word)) || run.args.some((arg) => FORGE_REQUEST.test(arg));
    return isWrite ? [program] : [];
  }
  if (ASKS_A_HOST.test(program)) return operands.filter((arg) => /[.@]/.test(arg));
  if (program === 'git') {
    const isTransfer = operands.some((arg) => /^(?:clone|fetch|pull|ls-remote|submodule)$/.test(arg));
    return isTransfer ? [...hosts(URL_ARGUMENT), ...hosts(/^[\w.-]+@([\w.-]+):/)] : [];
  }
  if (program === 'go' && /^(?:get|install)$/.test(operands[0] ?? '')) return hosts(/^(\w[\w-]*\.[\w.-]+)\//);
  // A program whose effects are not known may well open a URL that it is given.
  return TAKES_URL.test(program) || !(run.known || run.wrapper) ? hosts(URL_ARGUMENT) : [];
}

/** Each address in a list such as `Ann <ann@example.org>, bob@example.org`. */
function addressesIn(recipients: string): string[] {
  return recipients.split(/[,;\n]/).flatMap((one) => {
    const addresses = one.split(/[\s<>]+/).filter((word) => word.includes('@'));
    return addresses.length > 0 ? addresses : one.trim() || [];
  });
}

const hostOf = (url: string): string | [] =>
  (url && parseUrl(url.includes('://') ? url : `http://${url}`)?.hostname) || [];

function hostsAddressedBy(args: Record<string, unknown>): string[] {
  return Object.entries(args)
    .flatMap(([key, value]) => (ADDRESS_ARGUMENT.test(key) ? stringsIn(value) : []))
    .flatMap(hostOf);
}

/** Every place that the call can carry data to. Any request counts, since a host name, a path and a query all hold data. */
export function destinationsOf({ policy, call, effects }: JudgedCall): Destination[] {
  const allowed = policy.document.flow?.destinations ?? [];
  const isAllowed = (name: string): boolean =>
    !/@.*@|[%!]/.test(name) && allowed.some((glob) => matchesWildcard(glob.toLowerCase(), name.toLowerCase()));
  const named = (name: string): Destination => ({ name, listed: isAllowed(name) });
  const host = (name: string): Destination => ({
    name,
    listed: isAllowed(name) || matchesHost(policy.hosts.allow, name),
  });

  const destinations = effects.flatMap((effect): Destination[] => {
    if (effect.kind === 'run')
      return namedByProgram(effect).map((name) => ({ ...host(name), own: THIS_MACHINE.test(name) }));
    if (effect.kind === 'change' && effect.domain === 'git' && /^push to [^:]+$/.test(effect.summary))
      return [named(effect.summary.slice('push to '.length))];
    if (effect.kind !== 'connect') return [];
    if (effect.address === 'unknown') return [{ name: effect.host, listed: false }];
    const own = effect.address === 'loopback' && effect.step !== undefined;
    return own && isDatabaseStep(effect, effects) ? [] : [{ ...host(effect.host), own }];
  });

  const binding = bindingOf(policy, call.tool);
  const isUnbound = !binding && !TOOLS_WITHOUT_EFFECTS.has(call.tool);
  const sends = labelsOf(policy, call).has('sends');
  if (!sends && !isUnbound) return destinations;

  const recipients = (binding?.recipients ?? (sends ? RECIPIENTS : MAIL_FIELDS))
    .flatMap((name) => stringsIn(valuesAt(call.args, name)))
    .flatMap(addressesIn)
    .filter((address) => sends || (address.includes('@') && !onlyReads(call.tool)));
  const addressed = isUnbound ? hostsAddressedBy(call.args) : [];
  const saysWhere = destinations.length + recipients.length > 0 || (addressed.length > 0 && !hasOwnPlace(call.tool));
  const mentioned = isUnbound ? stringsIn(call.args).filter((text) => WHOLE_URL.test(text)) : [];
  return [
    ...destinations,
    ...recipients.map(named),
    ...(sends && !saysWhere ? [named(call.tool)] : []),
    ...[...addressed, ...mentioned.flatMap(hostOf)].map(host),
  ];
}
