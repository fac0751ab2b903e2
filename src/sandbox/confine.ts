import { existsSync, mkdirSync, realpathSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { Failure } from '../record/failure.ts';
import type { CommandRequest } from './command.ts';
import type { Confinement } from './confinement.ts';
import { environmentOf } from './environment.ts';
import type { SandboxHost } from './host/handle.ts';
import type { FileRules } from './host/protocol.ts';
import { handOver, type Launch } from './launch.ts';
import { confiningMounts, ownCaches, protectedIn } from './mounts.ts';
import { forwardedPorts, HTTP_PROXY_PORT, isForwardable, opensLoopback, SOCKS_PROXY_PORT } from './network.ts';
import { type Place, seenPath } from './place.ts';
import { quote } from '../record/text.ts';
import { installationOf, isWithin, type UserFiles } from './user-files.ts';

const standIns = new Map<string, number>();

/**
 * A missing `.countersign` needs something in its place to be read-only. An empty folder is seen by neither git nor
 * test runners. Returns what removes it.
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

/** What a command may read beside the toolchains. The sandbox's own programs may be installed anywhere. */
function readableFor(place: Place, { programs }: Confinement, host: SandboxHost): string[] {
  const own = [programs.bash, programs.socat, programs.bwrap].flatMap((file) =>
    file ? [file, installationOf(dirname(realpathSync.native(file)))] : [],
  );
  const all = [...place.readable, ...own, programs.javaAgent, programs.seccomp ?? [], host.sockets].flat();
  return all.filter((path) => existsSync(path));
}

/** For Seatbelt, where leave to write is no leave to read. */
function fileRules(place: Place, { files }: Confinement, readable: string[]): FileRules {
  const real = (paths: string[]) => paths.map((path) => realpathSync.native(path));
  const writable = real([place.dir, place.temp, ownCaches(place)]);
  return {
    hidden: [...files.hidden, ...(place.hidden ?? [])],
    readable: [
      ...files.readable,
      ...files.caches,
      ...files.links.map(({ path }) => path),
      ...real(readable),
      ...writable,
    ],
    writable,
    readOnly: real(protectedIn(place)),
  };
}

/** Listens on the sandbox's own loopback, and tunnels each connection through the proxy to the same port outside. */
function forward(port: number, socat: string): string[] {
  if (!isForwardable(port)) {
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
    ...(overlaid(process.env.GOCACHE ?? '/go-build') ? {} : { GOCACHE: join(ownCaches(place), 'go-build') }),
    ...(overlaid('/_cacache') ? {} : { npm_config_cache: join(ownCaches(place), 'npm') }),
    ...(overlaid('/uv') ? {} : { UV_CACHE_DIR: join(ownCaches(place), 'uv') }),
  };
}

/** Tests that make repositories of their own need an identity. The user's file may hold logins and name programs. */
const GIT_SETTINGS = '[user]\nname = Countersign\nemail = countersign@localhost\n[safe]\ndirectory = *\n';

/** On macOS nothing can be mounted over the home folder, so commands get another, with links to the toolchains. */
function linkedHome({ homes, readable, caches, links }: UserFiles): string[] {
  const shown = [...readable, ...caches, ...links.map(({ path }) => path)].filter((path) => existsSync(path));
  return shown.flatMap((path) => {
    const home = homes.find((folder) => isWithin(path, folder));
    const link = home && `"$HOME"/${quote(relative(home, path))}`;
    return link
      ? `[ -e ${link} ] || { mkdir -p "$(dirname ${link})" && ln -s ${quote(realpathSync.native(path))} ${link}; }`
      : [];
  });
}

/** Clients and their tests act otherwise behind a proxy, so a command that can reach no host is told of none. */
const FORGET_PROXY =
  'unset {HTTP,HTTPS,ALL,FTP,GRPC,RSYNC,NO}_PROXY {http,https,all,ftp,grpc,no}_proxy GIT_SSH_COMMAND GIT_CONFIG_PARAMETERS JAVA_TOOL_OPTIONS';

/**
 * On macOS a socket's path has at most 103 bytes, and programs make theirs in TMPDIR. So that is a short link, in the
 * one folder of the host that commands can read.
 */
function shortTemp({ temp }: Place, host: SandboxHost): string {
  const link = join(host.sockets, 't');
  rmSync(link, { force: true });
  symlinkSync(temp, link);
  return link;
}

/** Seatbelt lets no link in a closed folder be followed, and version managers put theirs on PATH. */
const realFolders = (path: string) =>
  path
    .split(delimiter)
    .map((folder) => (existsSync(folder) ? realpathSync.native(folder) : folder))
    .join(delimiter);

function scriptOf(request: CommandRequest, cwd: string, confinement: Confinement, host: SandboxHost): string[] {
  const { place, hosts = [], askHost } = request;
  const { socat } = confinement.programs;
  const mounts = confinement.programs.bwrap !== undefined;
  const defaults = {
    ...cacheVariables(place, confinement),
    ...(hosts.length > 0 && { NODE_USE_ENV_PROXY: '1' }),
    ...(opensLoopback(request) && { NO_PROXY: '', no_proxy: '' }),
    // Claude Code would use /tmp, whatever TMPDIR says.
    ...(!mounts && { CLAUDE_CODE_TMPDIR: place.temp }),
    HOME: mounts ? (confinement.files.homes[0] ?? '/tmp') : join(place.temp, 'home'),
  };
  const { HOME } = defaults;
  const env = environmentOf(request, defaults, mounts ? '/tmp' : shortTemp(place, host));
  if (!mounts) env.PATH = realFolders(env.PATH!);
  return [
    `HOME=${quote(HOME)}`,
    ...(mounts ? [] : ['mkdir -p "$HOME"', ...linkedHome(confinement.files)]),
    `printf %s ${quote(GIT_SETTINGS)} >"$HOME/.gitconfig"`,
    ...(socat ? forwardedPorts(request).flatMap((port) => forward(port, socat)) : []),
    ...(hosts.length > 0 || askHost ? ['export YARN_HTTPS_PROXY="$HTTPS_PROXY"'] : [FORGET_PROXY]),
    `cd -- ${quote(seenPath(place, cwd))} || exit`,
    // Java ignores TMPDIR.
    ...(mounts ? [] : [`export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS "${quote(`-Djava.io.tmpdir="${place.temp}"`)}`]),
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
  host: SandboxHost,
): Promise<Launch> {
  const script = scriptOf(request, cwd, confinement, host);
  const { place, unixSockets = true } = request;
  const readable = readableFor(place, confinement, host);
  const { bwrap } = confinement.programs;
  const mounts = bwrap ? [bwrap, ...confiningMounts(place, confinement, readable, host.sockets), '--'] : [];
  const hasNetwork = Boolean(request.hosts?.length);
  const rules = bwrap ? { unixSockets } : { files: fileRules(place, confinement, readable), hasNetwork };
  const wrapped = await host.wrap(confinement.programs, rules);
  // Without SHLVL, a bash whose stdin is a socket takes itself for a remote login and reads ~/.bashrc.
  const env = { PATH: `/usr/bin:/bin:${dirname(confinement.programs.bash)}`, SHLVL: '1' };
  return { argv: [...mounts, '/bin/sh', '-c', `exec ${wrapped}`], cwd: '/', env, script };
}
