/** On Linux a command has Unix sockets of its own. The machine's are out of reach because it is not shown them. */
import { readFileSync, realpathSync, statSync } from 'node:fs';

/** How Node, Python and Go report the refusal of a socket. */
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
export function knownSockets(): string[] {
  const bound = readFileSync('/proc/net/unix', 'utf8').match(/(?<=\d )\/.*$/gm) ?? [];
  const mounted = readFileSync('/proc/self/mounts', 'utf8').match(/(?<=^\S+ )\/\S*sock\S*/gm) ?? [];
  const named = [process.env.SSH_AUTH_SOCK, process.env.DOCKER_HOST?.replace('unix://', '')];
  return [...new Set([...bound, ...mounted, ...named])].flatMap((path) =>
    path && isSocket(path) ? [realpathSync.native(path)] : [],
  );
}
