import { looksChosen, looksRandom } from './looks.ts';
import type { Secret } from './secret.ts';

/** How the name of a credential ends. `passwordLabel` and `tokenType` name something else. */
const NAME =
  /(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|auth|(?:api|access|secret|private|signing|encryption|master|account|app|auth|licen[cs]e|subscription|client|hmac|jwt)[_.-]?key|_key)(?:[_-]?(?:base|value|prod|production|live|staging|dev|\d\d?))?/;
/** The close of a quoted or indexed name, a type annotation, and the sign. A formatter may break the line after it. */
const SIGN =
  /(?:\\?["'])?\]?(?:(?:: ?(?:&(?:'static )?)?| )str(?:ing)?)?[ \t]{0,40}(?::=|=>|[!=]==?|=|:)(?:[ \t]{0,40}|\r?\n[ \t]{0,40}(?=["']))/;
/** A fallback after `||`, the second argument after a quoted name, or the argument of a setter. */
const BESIDE = /(?:(?:["'][\])])? ?(?:\|\||\?\?|or) ?|["'], ?|\()(?=["'`])/;
const QUOTED = /[bru]?\\?(?<quote>["'`])(?<quoted>(?:(?!\\?\k<quote>)\S){8,2000})\\?\k<quote>/;
const BARE = /(?<bare>[^\s"'`,;&\\()[\]{}<>=]{1,2000}(?:=[^\s"'`,;&\\()[\]{}<>]{0,64})?)(?![^\s"'`,;&\\)}])/;
const ASSIGNMENT = new RegExp(
  `(?<name>${NAME.source})(?<sign>${SIGN.source}|${BESIDE.source})(?:${QUOTED.source}|${BARE.source})`,
  'dgi',
);
const UNFINISHED = new RegExp(`${NAME.source}${SIGN.source}\\r?\\n$`, 'i');

const URL_PASSWORD = /:\/\/(?<user>[^\s:/@"'`]{0,256}):(?<value>[^\s/@"'`]{4,256})@(?<host>[\w.-]*)/dg;
const LOCAL_HOST = /^(?:localhost|127\.|[\w-]*$)/;
/** A line of an env file is no code, so its value may hold brackets and other signs. */
const ENV_LINE = /(?:SECRET(?:_KEY)?|PASSWORD|TOKEN|API_KEY)=(?<value>[^\s"'`$\\][^\s"'`\\]{15,255})(?=[\r\n]|$)/dg;
const ELEMENT = /<(?:password|secret|token|apiKey)>(?<value>[^\s<]{8,256})</dgi;
const HEADER = /(?:Bearer|Basic|Authorization["']?: ?["']?[Tt]oken) (?<value>[\w+/.~-]{16,4000}={0,2})/dg;

/** Names that end like a credential's and are none. */
const OTHER_NAME =
  /(?:by|com|sur|render|first|second|multi|sub)[_-]?pass$|(?:page|next|continuation|sync|cancel|key)[_-]?token$|^(?:old)?pwd$/i;

function kindOf(name: string): string {
  if (/pass|pwd/i.test(name)) return 'password';
  if (/key/i.test(name)) return 'key';
  return /secret/i.test(name) ? 'secret' : 'token';
}

function isQuotedSecret(value: string, kind: string): boolean {
  if (kind === 'password') return looksChosen(value) || (value.length >= 12 && looksRandom(value));
  if (kind === 'secret' && /[!@#%&*]/.test(value) && looksChosen(value)) return true;
  return value.length >= (kind === 'token' ? 16 : 12) && looksRandom(value);
}

/** Without quotes a value may be an expression, so it must be one that nobody would write as code. */
function isBareSecret(value: string, kind: string, inEnvironment: boolean): boolean {
  if (/^[!*&@$+-]*[A-Za-z_$][\w$]{0,24}(?:(?:[?!]?\.|::|->)[A-Za-z_$#][\w$]*)+[!?:]?$/.test(value)) return false;
  if (/\|\||\?\?|==.|=>|^[!/]/.test(value) && !/^[\w+/]{32,}=*$/.test(value)) return false;
  if (inEnvironment && !/^(?:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[a-z][a-z\d]*(?:_[a-z\d]+)+)$/.test(value)) {
    return isQuotedSecret(value, kind);
  }
  return value.length >= (kind === 'password' ? 12 : 16) && /\d\D+\d/.test(value) && looksRandom(value);
}

function assigned(text: string, match: RegExpExecArray): Secret | undefined {
  const { name, sign, quoted, bare } = match.groups!;
  const value = (quoted ?? bare)!;
  if (value.length < 8) return undefined;
  const fullName = /[\w-]*$/.exec(text.slice(Math.max(0, match.index - 40), match.index))![0] + name!;
  // `PASS: name` is how test runners report, and masking it would lose the test.
  if (OTHER_NAME.test(fullName) || (fullName === 'PASS' && sign!.startsWith(':'))) return undefined;
  // Any constant may be called `…_KEY`, but few hold a long random value. A call is a setter only if it says so.
  if (/^_key/i.test(name!) && (/[a-z]|PUB|CACHE|STORAGE|SITE|GPG/.test(fullName) || value.length < 20))
    return undefined;
  if (sign === '(' && !/^(?:set|with)/i.test(fullName)) return undefined;
  const [start, end] = match.indices!.groups![quoted ? 'quoted' : 'bare']!;
  if (/secret_?access_?key$/i.test(fullName) && /^[A-Za-z0-9/+]{40}$/.test(value) && looksRandom(value)) {
    return { start, end, kind: 'aws', generic: false };
  }
  const kind = kindOf(name!);
  const inEnvironment = /^(?:=|: )$/.test(sign!) && /^[A-Z\d_]+$/.test(fullName);
  const found = quoted ? isQuotedSecret(value, kind) : isBareSecret(value, kind, inEnvironment);
  return found ? { start, end, kind, generic: true } : undefined;
}

/** Values that are known only by where they stand: after a telling name, in a URL or in an Authorization header. */
export function findCredentials(text: string): Secret[] {
  const secrets: Secret[] = [];
  const add = (match: RegExpExecArray, kind: string) => {
    const [start, end] = match.indices!.groups!['value']!;
    secrets.push({ start, end, kind, generic: true });
  };
  for (let match; (match = ASSIGNMENT.exec(text));) {
    const secret = assigned(text, match);
    if (secret) secrets.push(secret);
    // A value that is no secret can hold one: `auth="user=a&password=…"`.
    else ASSIGNMENT.lastIndex = match.index + match.groups!['name']!.length;
  }
  for (const match of text.matchAll(URL_PASSWORD)) {
    const { user, value, host } = match.groups!;
    // A remote server's password is worth hiding even when it is short.
    const chosen = looksChosen(LOCAL_HOST.test(host!) ? value! : value!.padEnd(7, '0') + '0');
    if (value !== user && (chosen || looksRandom(value!))) add(match, 'url-password');
  }
  for (const match of text.matchAll(ENV_LINE)) {
    const value = match.groups!['value']!;
    if (/[!@#%^&*]/.test(value) && looksRandom(value)) add(match, kindOf(match[0].split('=')[0]!));
  }
  for (const match of text.matchAll(ELEMENT)) {
    if (isQuotedSecret(match.groups!['value']!, kindOf(match[0].split('>')[0]!))) add(match, 'secret');
  }
  for (const match of text.matchAll(HEADER)) {
    if (looksRandom(match.groups!['value']!)) add(match, 'token');
  }
  return secrets;
}

/** The text ends with the name of a credential, whose value may stand on the next line. */
export function awaitsValue(text: string): boolean {
  return UNFINISHED.test(text.slice(-120));
}
