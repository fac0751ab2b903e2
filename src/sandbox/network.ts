import { isIP } from 'node:net';
import type { CommandRequest } from './command.ts';

/** A command chooses the names it asks for, so the lists of them need a bound. */
const MOST_HOSTS = 100;
const MOST_QUESTIONS = 10;

/** Where sandbox-runtime's proxies listen inside a Linux sandbox. */
export const HTTP_PROXY_PORT = 3128;
export const SOCKS_PROXY_PORT = 1080;

/** Whether a Linux sandbox can listen on a port, in order to pass its connections on to this machine's. */
export function isForwardable(port: number): boolean {
  return port >= 1024 && port <= 65535 && port !== HTTP_PROXY_PORT && port !== SOCKS_PROXY_PORT;
}

const LOOPBACK = new Set(['localhost', '127.0.0.1', '::1']);
/** `0x7f.1` is an address too, and no top-level domain begins with a digit. */
const LOCAL_NAME = /(^|\.)(localhost|\d[^.]*)$/;

function nameOf(host: string): string {
  return host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
}

function parse(pattern: string): { name: string; port: number | undefined } {
  const [, name = pattern, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(pattern) ?? [];
  return { name: nameOf(name), port: port === undefined ? undefined : Number(port) };
}

function matches(pattern: string, host: string, port: number): boolean {
  const allowed = parse(pattern);
  if (allowed.port !== undefined && allowed.port !== port) return false;
  // "Any host" means the network: this machine's own services have to be named.
  if (allowed.name === '*') return isIP(host) === 0 && !LOCAL_NAME.test(host);
  if (allowed.name === host) return true;
  if (LOOPBACK.has(allowed.name)) return LOOPBACK.has(host);
  return allowed.name.startsWith('*.') && host.endsWith(allowed.name.slice(1));
}

type Access = Pick<CommandRequest, 'hosts' | 'ports' | 'askHost' | 'onHost'>;

/** The ports of this machine that appear on the sandbox's own loopback. */
export function forwardedPorts({ hosts = [], ports = [] }: Access): number[] {
  const named = hosts.map(parse).flatMap(({ name, port }) => (LOOPBACK.has(name) && port !== undefined ? [port] : []));
  return [...new Set([...ports, ...named])];
}

/** Whether `hosts` opens every port of this machine, which clients then reach through the proxy. */
export function opensLoopback({ hosts = [] }: Access): boolean {
  return hosts.map(parse).some(({ name, port }) => LOOPBACK.has(name) && port === undefined);
}

/** Decides each connection of one command, and remembers where it went. */
export function networkGate({ hosts = [], ports = [], askHost, onHost }: Access) {
  const reached = new Set<string>();
  const refused = new Set<string>();
  const answers = new Map<string, Promise<boolean>>();

  function ask(host: string): Promise<boolean> | boolean {
    if (askHost && !answers.has(host) && answers.size < MOST_QUESTIONS) {
      answers.set(
        host,
        askHost(host).catch(() => false),
      );
    }
    return answers.get(host) ?? false;
  }

  const announced = new Map<string, Promise<boolean>>();
  function announce(host: string): Promise<boolean> | boolean {
    if (onHost && !announced.has(host) && announced.size < MOST_HOSTS) {
      announced.set(
        host,
        onHost(host).then(
          () => true,
          () => false,
        ),
      );
    }
    return announced.get(host) ?? true;
  }

  return {
    async admits(spelled: string, port: number): Promise<boolean> {
      const host = nameOf(spelled);
      if (LOOPBACK.has(host) && ports.includes(port)) return true;
      const isListed = hosts.some((pattern) => matches(pattern, host, port));
      const allowed = (isListed || (await ask(host))) && (await announce(host));
      const list = allowed ? reached : refused;
      if (list.size < MOST_HOSTS) list.add(host);
      return allowed;
    },
    visits: () => ({ hostsReached: [...reached], hostsRefused: [...refused] }),
  };
}
