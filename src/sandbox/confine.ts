import { existsSync, mkdirSync, realpathSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '../record/failure.ts';
import type { CommandRequest } from './command.ts';
import { environmentOf } from './environment.ts';
import type { Host } from './host/handle.ts';
import type { Programs, Rules } from './host/protocol.ts';
import { handOver, type Launch } from './launch.ts';
import { forwardedPorts, opensLoopback } from './network.ts';
import type { Place } from './place.ts';
import { quote } from './shell.ts';
import { hidingSockets } from './sockets.ts';
import { installationOf, type UserFiles } from './user-files.ts';

/** What every sandboxed command of a task has in common. */
export interface Confinement {
  programs: Programs;
  files: UserFiles;
  canOverlay: boolean;
}

/** Where sandbox-runtime's proxies listen inside a Linux sandbox. */
const HTTP_PROXY_PORT = 3128;
const SOCKS_PROXY_PORT = 1080;

const standIns = new Map<string, number>();

/**
 * A missing `.countersign` needs something in its place to be read-only. sandbox-runtime would use a device file,
 * which git and test runners trip over. An empty folder is seen by neither. Returns what removes it.
 */
export function reservePolicyFolder(place: Place): () => void {
  const folder = join(place.dir, '.countersign');
  if (!standIns.has(folder)) {
    try {
      mkdirSync(folder);
    } catch {
      return () => undefined;
    }
  }
  standIns.set(folder, (standIns.get(folder) ?? 0) + 1);
  return () => {
    const users = (standIns.get(folder) ?? 1) - 1;
    if (users > 0) return void standIns.set(folder, users);
    standIns.delete(folder);
    try {
      rmdirSync(folder);
    } catch {
      // It has been removed or filled from outside the sandbox, and is no longer ours.
    }
  };
}

function rulesOf(place: Place, { programs, files, canOverlay }: Confinement, host: Host): Rules {
  const real = (paths: string[]) => paths.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
  const dir = realpathSync.native(place.dir);
  // These run inside the sandbox, and may be installed in a hidden folder.
  const own = [
    ...[programs.bash, programs.socat].flatMap((file) => (file ? [installationOf(dirname(file))] : [])),
    ...(programs.seccomp ? [programs.seccomp] : []),
    host.sockets,
  ];
  return {
    hidden: files.hidden,
    readable: [...files.readable, ...(canOverlay ? [] : files.caches), ...real([...place.readable, ...own])],
    writable: [dir, realpathSync.native(place.temp), ...(canOverlay ? files.caches : [])],
    readOnly: [join(dir, '.git'), join(dir, '.countersign')].filter((path) => existsSync(path)),
  };
}

/** An outer bubblewrap that only mounts. The sandbox proper starts inside it, and sees the mounts as folders. */
export function overlayMounts(place: Place, confinement: Confinement | undefined, caches: string[]): string[] {
  const bwrap = confinement?.canOverlay ? confinement.programs.bwrap : undefined;
  if (!bwrap && place.overlays.length > 0) throw new Error('overlays cannot be mounted on this machine');
  const mounts = [
    ...place.overlays.map(({ source, upper, work, target }) => [
      '--overlay-src',
      source,
      '--overlay',
      upper,
      work,
      target,
    ]),
    ...caches.map((cache) => ['--overlay-src', cache, '--tmp-overlay', cache]),
  ].flat();
  return bwrap && mounts.length > 0 ? [bwrap, '--die-with-parent', '--dev-bind', '/', '/', ...mounts, '--'] : [];
}

/** Listens on the sandbox's own loopback, and tunnels each connection through the proxy to the same port outside. */
function forward(port: number, socat: string): string[] {
  if (port < 1024 || port === HTTP_PROXY_PORT || port === SOCKS_PROXY_PORT) {
    const usable = `above 1023, other than ${SOCKS_PROXY_PORT} and ${HTTP_PROXY_PORT}`;
    throw new Failure('usage', 'bad-port', `Port ${port} cannot be opened in the sandbox. Use a port ${usable}.`);
  }
  const login = '"$CLOUDSDK_PROXY_USERNAME:$CLOUDSDK_PROXY_PASSWORD"';
  const tunnel = `fork,reuseaddr,nodelay,backlog=1024 PROXY:127.0.0.1:localhost:${port},proxyport=${HTTP_PROXY_PORT},nodelay,proxyauth=${login}`;
  const listen = (address: string) => `${quote(socat)} ${address},${tunnel}`;
  const listening = `grep -qs ':${port.toString(16).toUpperCase().padStart(4, '0')} ' /proc/net/tcp /proc/net/tcp6`;
  return [
    `( { ${listen(`TCP6-LISTEN:${port},ipv6only=0`)} || ${listen(`TCP4-LISTEN:${port}`)}; } </dev/null >/dev/null 2>&1 & )`,
    `until ${listening}; do (( SECONDS < 20 )) || { echo 'port ${port} could not be forwarded' >&2; exit 1; }; sleep 0.005; done`,
  ];
}

/** Tools that cannot work without a cache to write to, where the user's own is read-only or absent. */
function cacheVariables(place: Place, { files, canOverlay }: Confinement): Record<string, string> {
  const overlaid = (name: string) => canOverlay && files.caches.some((cache) => cache.endsWith(name));
  return {
    ...(overlaid(process.env.GOCACHE ?? '/go-build') ? {} : { GOCACHE: join(place.temp, 'go-build') }),
    ...(overlaid('/_cacache') ? {} : { npm_config_cache: join(place.temp, 'npm') }),
    ...(overlaid('/uv') ? {} : { UV_CACHE_DIR: join(place.temp, 'uv') }),
  };
}

function scriptOf(request: CommandRequest, cwd: string, confinement: Confinement): string[] {
  const { programs, files } = confinement;
  const { socat } = programs;
  const env = environmentOf(request, {
    ...cacheVariables(request.place, confinement),
    ...(request.hosts?.length ? { NODE_USE_ENV_PROXY: '1' } : {}),
    ...(opensLoopback(request) ? { NO_PROXY: '', no_proxy: '' } : {}),
  });
  // On Linux a hidden folder is an empty one in memory, in which links can be made again.
  const links = process.platform === 'linux' ? files.links : [];
  return [
    ...links.map(
      ({ path, target }) =>
        `[ -e ${quote(path)} ] || { mkdir -p ${quote(dirname(path))} && ln -s ${quote(target)} ${quote(path)}; }`,
    ),
    ...(socat ? forwardedPorts(request).flatMap((port) => forward(port, socat)) : []),
    `cd -- ${quote(cwd)} || exit`,
    // Java ignores TMPDIR.
    `export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS "${quote(`-Djava.io.tmpdir="${request.place.temp}"`)}`,
    ...Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}`),
    ...handOver(request),
  ];
}

/**
 * The command's variables travel in the script and are set inside the sandbox. Outside it they would show in the
 * list of processes, and a PATH or LD_PRELOAD that leads into the scratch would run an agent's code unconfined.
 */
export async function confine(
  request: CommandRequest,
  cwd: string,
  confinement: Confinement,
  host: Host,
): Promise<Launch> {
  const script = scriptOf(request, cwd, confinement);
  const mounts = overlayMounts(request.place, confinement, confinement.files.caches);
  const rules = rulesOf(request.place, confinement, host);
  const ownSockets = request.unixSockets && process.platform === 'linux';
  const wrapped = await host.wrap(confinement.programs, ownSockets ? hidingSockets(rules, host.sockets) : rules);
  // Without SHLVL, a bash whose stdin is a socket takes itself for a remote login and reads ~/.bashrc.
  const env = { PATH: `/usr/bin:/bin:${dirname(confinement.programs.bash)}`, SHLVL: '1' };
  return { argv: [...mounts, '/bin/sh', '-c', `exec ${wrapped}`], cwd: '/', env, script };
}
