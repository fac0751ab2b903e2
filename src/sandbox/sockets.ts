/**
 * On Linux a seccomp filter refuses every Unix socket, since it cannot tell a command's own from Docker's. Where the
 * policy lets commands have their own, the filter is off, and the machine's sockets are hidden instead.
 */
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Rules } from './host/protocol.ts';
import type { Sandbox } from './sandbox.ts';
import { searchPath } from './shell.ts';
import { installationOf, isWithin } from './user-files.ts';

/** Hidden whole, so that a socket that appears there during a command is hidden too. */
const SOCKET_FOLDERS = ['/run', '/var/run', '/tmp', '/var/tmp', '/mnt/wsl', '/mnt/wslg'];

/** How Node, Python and Go report the filter's refusal. */
export const SOCKET_REFUSED =
  /listen EPERM: operation not permitted \/|multiprocessing\/\w+\.py[^]{0,600}Operation not permitted|listen unix .*operation not permitted/;

function isSocket(path: string): boolean {
  try {
    return statSync(path).isSocket();
  } catch {
    return false;
  }
}

/** Those that are bound in this network namespace, and those that a container is given by a mount or a variable. */
function knownSockets(): string[] {
  const bound = readFileSync('/proc/net/unix', 'utf8').match(/(?<=\d )\/.*$/gm) ?? [];
  const mounted = readFileSync('/proc/self/mounts', 'utf8').match(/(?<=^\S+ )\/\S*sock\S*/gm) ?? [];
  const named = [process.env.SSH_AUTH_SOCK, process.env.DOCKER_HOST?.replace('unix://', '')];
  return [...bound, ...mounted, ...named].flatMap((path) =>
    path && isSocket(path) ? [realpathSync.native(path)] : [],
  );
}

/** The rules with the machine's sockets hidden. `own` holds the proxy's, which stay. */
export function hidingSockets(rules: Rules, own: string): Rules {
  const folders = [...SOCKET_FOLDERS, tmpdir(), process.env.XDG_RUNTIME_DIR ?? '']
    .filter((path) => existsSync(path))
    .map((path) => realpathSync.native(path));
  const inAny = (list: string[], path: string) => list.some((folder) => isWithin(path, folder));
  const toolchains = searchPath()
    .filter((path) => existsSync(path))
    .map((path) => installationOf(realpathSync.native(path)))
    .filter((path) => inAny(folders, path) && !folders.includes(path) && !inAny(rules.hidden, path));
  const readable = [...rules.readable, ...toolchains];
  const exposed = knownSockets().filter(
    (path) => !isWithin(path, own) && (!inAny(folders, path) || inAny([...readable, ...rules.writable], path)),
  );
  return { ...rules, hidden: [...new Set([...rules.hidden, ...folders, ...exposed])], readable, unixSockets: true };
}

/** The status says so too, since a check's cached run under the filter says nothing of a run without it. */
export function withOwnSockets(sandbox: Sandbox): Sandbox {
  return {
    ...sandbox,
    status: { ...sandbox.status, unixSockets: true },
    run: (request) => sandbox.run({ ...request, unixSockets: true }),
  };
}
