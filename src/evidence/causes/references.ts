import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import type { Cause } from '../../record/remedy.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Observation } from '../observation.ts';

/** What the owner has and a run did not. */
export type Withheld = Pick<Observation, 'withheldPaths' | 'unbuiltPaths' | 'withheldVariables' | 'hostsRefused'>;

const VARIABLE_READ =
  /(?:\benv|\benviron|\bENV)(?:\??\.get\(|\.fetch\(|\??\.|\[)\s*['"`]?([A-Za-z_]\w*)|\b(?:[gG]etenv|LookupEnv|env::var(?:_os)?|env!|option_env!)\(\s*['"]([A-Za-z_]\w*)|['"](\w+)['"] (?:not )?in (?:os\.)?(?:environ|process\.env)|EnvironmentVariable\(\s*named *= *"(\w+)|\{([\w\s,]+)\} *= *process\.env/g;
const SAYS_UNSET =
  /\b(missing|unset|required?|must|needs?|not (be )?(set|defined|present|found)|undefined|empty|set)\b|KeyError|NotPresent|unbound|environment/i;
const LOOPBACK =
  /(?:localhost|127\.0\.0\.1|::1\]?)(?::|\W{1,6}(?:port\W{1,2})?|\W+\(127\.0\.0\.1\), port | )(\d{2,5})\b(?!\.\d)/g;
const REFUSED = /ECONNREFUSED|refused|Errno 111|could(n't| not) connect|failed to connect|can(no|')t connect/i;
const UNRESOLVED =
  /(?:ENOTFOUND|EAI_AGAIN|Could not resolve host:|UnknownHostException:|Failed to resolve|dial tcp: lookup) '?([a-z\d-]+(?:\.[a-z\d-]+)+)/gi;
const DOTENV = /dotenv/i;

const variableCause = (name: string): Cause => ({
  text: `The tests read the variable ${name}, which is set for you and which checks do not get.`,
  remedy: { kind: 'variable', name },
});

export function fileCause(path: RepoPath, { unbuiltPaths = [] }: Withheld): Cause {
  const need = `The tests need ${displayPath(path)}`;
  if (!unbuiltPaths.includes(path))
    return { text: `${need}, which is ignored or hidden, so checks do not get it.`, remedy: { kind: 'file', path } };
  return {
    text: `${need}, which was built from other sources. Give the command that builds it as this checkout's set-up command (countersign local setup), then check again.`,
  };
}

export const hostCause = (host: string): Cause => ({
  text: `The tests call ${host}, which the sandbox keeps them from.`,
  remedy: { kind: 'host', host },
});

export const portCause = (port: number): Cause => ({
  text: `The tests use a service on port ${port} of this machine, which the sandbox keeps them from.`,
  remedy: { kind: 'port', port },
});

export function loopbackPorts(text: string): number[] {
  return [...text.matchAll(LOOPBACK)].map((match) => Number(match[1])).filter((port) => port > 0 && port < 2 ** 16);
}

/** The withheld paths that a text names, whole or by their last part, between quotes or slashes. */
function pathsIn(text: string, { withheldPaths = [], unbuiltPaths = [] }: Withheld, edge: string): RepoPath[] {
  return withheldPaths.filter((path) => {
    const whole = escapeRegExp(posix.basename(path));
    // A generated module is loaded without its ending.
    const name = unbuiltPaths.includes(path) ? whole.replace(/(?<=\w)\\\.([cm]?[jt]s|py|rb)$/, '(?:$&)?') : whole;
    return new RegExp(`(?:^|[${edge}/])${name}(?:[${edge}/]|$)`, 'm').test(text);
  });
}

/** What a failure's own words blame. */
export function causesInMessage(message: string, withheld: Withheld, grantedPorts: number[] = []): Cause[] {
  const lines = message.split('\n');
  const unset = new Set(lines.filter((line) => SAYS_UNSET.test(line)).flatMap((line) => line.match(/\w+/g) ?? []));
  const absent = lines.filter((line) =>
    /ENOENT|no such|no module|not found|not exist|cannot find|missing|NotFound/i.test(line),
  );
  const ports = REFUSED.test(message) ? loopbackPorts(message) : [];
  const hosts = [
    ...withheld.hostsRefused.filter((host) => message.includes(host)),
    ...[...message.matchAll(UNRESOLVED)].map((match) => match[1]!),
  ];
  return [
    ...(withheld.withheldVariables ?? [])
      .filter((name) => /^[A-Z][A-Z\d_]{2,}$/.test(name) && unset.has(name))
      .map(variableCause),
    ...pathsIn(absent.join('\n'), withheld, `'"\`\\s:`).map((path) => fileCause(path, withheld)),
    ...ports.filter((port) => !grantedPorts.includes(port)).map(portCause),
    ...hosts.filter((host) => !/^(127\.|localhost$)/.test(host)).map(hostCause),
  ];
}

/** What a piece of source code reads and a run did not have. */
export function causesInSource(code: string, withheld: Withheld): Cause[] {
  const read = new Set(
    [...code.matchAll(VARIABLE_READ)].flatMap((match) => match.slice(1).find(Boolean)!.match(/\w+/g) ?? []),
  );
  const envFiles = DOTENV.test(code) ? (withheld.withheldPaths ?? []).filter((path) => /(^|\/)\.env$/.test(path)) : [];
  return [
    ...(withheld.withheldVariables ?? []).filter((name) => read.has(name)).map(variableCause),
    ...[...pathsIn(code.replace(/^/gm, ' ').replace(/$/gm, ' '), withheld, `'"\``), ...envFiles].map((path) =>
      fileCause(path, withheld),
    ),
    ...withheld.hostsRefused.filter((host) => code.includes(host)).map(hostCause),
  ];
}

/** The same for a shell script or a Makefile. */
export function causesInShell(script: string, withheld: Withheld): Cause[] {
  const code = script.replace(/^\s*#.*/gm, '');
  const read = new Set([...code.matchAll(/\$[{(]?([A-Za-z_]\w*)/g)].map((match) => match[1]));
  const secrets = withheld.withheldPaths?.filter((path) => /(^|[/.])env\b|\.(pem|key)$/.test(path));
  return [
    ...(withheld.withheldVariables ?? []).filter((name) => read.has(name)).map(variableCause),
    ...pathsIn(code, { ...withheld, withheldPaths: secrets }, `'"\\s=;`).map((path) => fileCause(path, withheld)),
  ];
}
