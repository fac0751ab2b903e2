import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { type Call, present } from '../code/dialect.ts';
import { wordsOf } from '../code/names.ts';
import { literalOf, type Reader } from '../flow/reader.ts';
import { type Fault, type Generator, siteOf } from '../survey-record.ts';

/** Settings that turn the check of a peer's certificate off, and the value that does it. */
const TLS_OFF: [name: RegExp, value: RegExp][] = [
  [
    /^(?:rejectUnauthorized|strictSSL|check_hostname|verify_ssl|ssl_verify|verify_certs|validate_certs?)$/,
    /^(?:false|0)$/,
  ],
  [/^(?:NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY)$/, /^0$/],
  [/^(?:insecure|insecureSkip\w*Verify|tlsInsecure|tlsAllowInvalid\w+|ignoreHTTPSErrors|skipTLSVerify)$/, /^true$/],
  [/^(?:cert_reqs|verify_mode)$/, /CERT_NONE$/],
  [
    /^checkServerIdentity$/,
    /^(?:function\s*)?\([^)]*\)\s*(?:=>)?\s*(?:undefined|null|\{\s*(?:return(?: undefined| null)?;?)?\s*\})$/,
  ],
  [/^_create_default_https_context$/, /_create_unverified_context$/],
];

/** The same for the escaping that a template engine or a renderer does by itself. */
const ESCAPING_OFF: [name: RegExp, value: RegExp][] = [
  [/^(?:auto_?escape|saniti[sz]e(?:_?html)?|escape_?html)$/i, /^false$/],
  [/^(?:noEscape|allowDangerous(?:Html|Protocol)|allowProto(?:Methods|Properties)ByDefault)$/, /^true$/],
];

const WEAK_RANDOM =
  /^(?:Math\.random|(?:(?:numpy|np)\.)?random\.(?:Random\(\)\.)?(?:random|randint|randrange|choices?|getrandbits|randbytes|sample)|crypto\.pseudoRandomBytes|uuid\.(?:uuid1|v1))$/;
const STRONG_RANDOM =
  /(?:^|\.)(?:random_?bytes|randomUUID|getRandomValues|urandom|SystemRandom|uuid4|nanoid)$|^(?:secrets\.|uuid\.v4$|crypto\.randomInt$)/i;
const SECRET =
  /\b(?:token|secret|password|passwd|passphrase|pwd|nonce|salt|otp|csrf|xsrf|iv|credentials?|signature|session ?(?:id|key)|sid|(?:api|private|access|encryption|signing|auth|reset|verification|invite) ?(?:key|code))\b/;
const PASSWORD = /\b(?:password|passwd|passphrase|pwd)s?\b/;
const BROKEN_HASH = /^(?:md[245]|sha-?1)$/i;
const FAST_HASH = /^sha-?(?:224|256|384|512)$/i;
const MOST_HOPS = 3;

function tlsFaults(reader: Reader): SyntaxNode[] {
  const { program, names } = reader;
  const settings = program.settings.filter(({ node, name, value }) => {
    // Python's HTTP clients call it `verify`. Elsewhere that word is too common.
    const python = program.dialect.id === 'python' && /^(?:verify|ssl)$/.test(name);
    const off = python ? /^false$/ : TLS_OFF.find(([setting]) => setting.test(name))?.[1];
    if (!off || (node.children[0]?.type === 'identifier' && /^(?:assignment|variable_declarator)$/.test(node.type)))
      return false;
    if (name === 'ssl' && !/http|Connector|session/i.test(node.parent?.parent?.children[0]?.text ?? '')) return false;
    return off.test(literalOf(reader, value) ?? names.definition(value).text);
  });
  const calls = program.calls.filter((call) => call.method === '_create_unverified_context');
  return [...settings, ...calls].map(({ node }) => node);
}

/** The names under which the value of `node` is stored or returned, followed through the file's variables and calls. */
function destinations(reader: Reader, node: SyntaxNode, hops = 0): string[] {
  const { program, names } = reader;
  const found: string[] = [];
  const onward = (uses: SyntaxNode[]) =>
    hops < MOST_HOPS ? uses.slice(0, 8).flatMap((use) => destinations(reader, use, hops + 1)) : [];
  for (let [inner, outer] = [node, node.parent]; outer; [inner, outer] = [outer, outer.parent]) {
    const statement = program.dialect.statement(outer);
    // A number that only decides a branch or a delay is no secret.
    if (statement?.kind === 'branch' && statement.test === inner) break;
    const isFunction = program.dialect.functionTypes.includes(outer.type);
    if (statement?.kind === 'setting' && !isFunction) return [...found, statement.name];
    if (statement?.kind === 'assign' && !isFunction && !statement.each) {
      const { target } = statement;
      const uses = (program.mentions.get(target.text) ?? []).filter(
        (use) => use.start > outer.end && program.functionOf(outer).contains(use),
      );
      return [...found, target.text, ...onward(uses)];
    }
    const name = isFunction ? names.nameOf(outer) : undefined;
    if (name) return [...found, name, ...onward(names.callsTo(outer).map((call) => call.node))];
    if (outer.type === 'expression_statement') {
      const call = program.shape(inner);
      const list = call.kind === 'call' && /^(?:push|append)$/.test(call.method) ? call.receiver : undefined;
      return list
        ? [
            ...found,
            list.text,
            ...onward((program.mentions.get(list.text) ?? []).filter((use) => use.start > outer.end)),
          ]
        : found;
    }
  }
  return found;
}

function hashOf(reader: Reader, call: Call, name: string): string | undefined {
  if (/(?:^|\.)(?:createHash|subtle\.digest)$|^hashlib\.new$/.test(name)) return literalOf(reader, call.args[0]);
  return /^(?:md[245]|sha\d+)$/i.test(call.method) ? call.method : undefined;
}

/** The text of what is fed to a hash: its arguments, and those of each `update`. */
function hashed({ program }: Reader, call: Call): string[] {
  const holder = /^(?:variable_declarator|assignment)$/.test(call.node.parent?.type ?? '')
    ? call.node.parent!.children[0]!.text
    : undefined;
  const fn = program.functionOf(call.node);
  const updates = program.calls.filter(
    ({ method, receiver, node }) =>
      method === 'update' &&
      receiver &&
      (receiver.contains(call.node) || (receiver.text === holder && fn.contains(node))),
  );
  return [call, ...updates].flatMap(({ args }) => args.map((argument) => argument.text));
}

function cryptoFault(reader: Reader, call: Call): Fault | undefined {
  const name = reader.names.qualified(call.callee);
  const fault = (rule: Fault['rule'], pattern: RegExp, around: string[]): Fault | undefined => {
    const secret = around.find((text) => pattern.test(wordsOf(text)));
    return secret
      ? { rule, at: siteOf(reader.names, call.node), secret: siteOf(reader.names, call.node, secret).text }
      : undefined;
  };
  if (WEAK_RANDOM.test(name)) return fault('weak-randomness', SECRET, destinations(reader, call.node));
  const hash = hashOf(reader, call, name);
  if (!hash || literalOf(reader, call.keywords.get('usedforsecurity')) === 'false') return undefined;
  if (BROKEN_HASH.test(hash))
    return fault('weak-hash', SECRET, [...hashed(reader, call), ...destinations(reader, call.node)]);
  return FAST_HASH.test(hash) ? fault('weak-hash', PASSWORD, hashed(reader, call)) : undefined;
}

function escapingFaults(reader: Reader): SyntaxNode[] {
  const isOff = (name: string, value: SyntaxNode) =>
    ESCAPING_OFF.some(([setting, off]) => setting.test(name) && off.test(literalOf(reader, value) ?? ''));
  return reader.program.settings
    .filter(({ node, name, value }) => !/^(?:assignment|variable_declarator)$/.test(node.type) && isOff(name, value))
    .map(({ node }) => node);
}

export function findGenerators({ program, names }: Reader): Generator[] {
  return program.calls.flatMap(({ node, callee }) => {
    const name = names.qualified(callee);
    const predictable = WEAK_RANDOM.test(name);
    return predictable || STRONG_RANDOM.test(name) ? { at: siteOf(names, node), predictable } : [];
  });
}

/** Certificate checks and escaping that are turned off, and secrets that come from weak randomness or go into a weak hash. */
export function findFaults(reader: Reader): Fault[] {
  return [
    ...tlsFaults(reader).map((node): Fault => ({ rule: 'tls-check-off', at: siteOf(reader.names, node) })),
    ...escapingFaults(reader).map((node): Fault => ({ rule: 'escaping-off', at: siteOf(reader.names, node) })),
    ...reader.program.calls.flatMap((call) => present(cryptoFault(reader, call))),
  ];
}
