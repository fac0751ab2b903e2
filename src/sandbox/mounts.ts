/**
 * The files of a Linux sandbox. An outer bubblewrap builds them from nothing, and sandbox-runtime's starts inside it, in
 * a user namespace of its own, where the kernel locks every mount.
 */
import { lstatSync, mkdirSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Confinement } from './confinement.ts';
import { type Place, seenPath } from './place.ts';
import { isFolder } from './shell.ts';
import { knownSockets } from './sockets.ts';
import { SYSTEM } from './toolchains.ts';
import { isWithin } from './user-files.ts';

interface Mount {
  at: string;
  /** Bubblewrap's option, without its last word. */
  option: string[];
  /** It shows the machine's own files at that path. */
  real?: boolean;
}

const statOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });
const empty = (at: string): Mount => ({ at, option: ['--tmpfs'] });
const shown = (at: string): Mount => ({ at, option: ['--ro-bind', at], real: true });
const link = (at: string, target: string): Mount => ({ at, option: ['--symlink', target] });

function cacheOverlay(at: string, upper: string | undefined): Mount {
  const folders = upper ? [upper, `${upper}.work`] : [];
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  return { at, option: ['--overlay-src', at, upper ? '--overlay' : '--tmp-overlay', ...folders], real: true };
}

/** The folder in which tools keep the caches that cannot be mounted. */
export function ownCaches(place: Place): string {
  const folder = place.caches ? join(place.caches, 'own') : place.temp;
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** The mount through which a path is seen. */
function mountOver(path: string, mounts: Mount[]): Mount | undefined {
  return byDepth(mounts.filter(({ at }) => isWithin(path, at))).at(-1);
}

function byDepth(mounts: Mount[]): Mount[] {
  return mounts.toSorted((a, b) => a.at.split('/').length - b.at.split('/').length);
}

/** A link is left as it is: a mount would follow it out of the scratch. */
export function protectedIn({ dir }: Place): string[] {
  return ['.git', '.countersign']
    .map((name) => join(dir, name))
    .filter((path) => statOf(path)?.isSymbolicLink() === false);
}

/** An earlier command may have moved a target away, and put a link on its path for the mount to follow. */
function overlaysOf(place: Place): Mount[] {
  const dir = realpathSync.native(place.dir);
  return place.overlays
    .filter(({ target }) => isFolder(target) && realpathSync.native(target) === dir + target.slice(place.dir.length))
    .map(({ source, upper, work, target }) => ({
      at: seenPath(place, target),
      option: ['--overlay-src', source, '--overlay', upper, work],
    }));
}

/** For a command that runs outside the sandbox: the machine as it is, with the overlays. */
export function overlayMounts(place: Place, confinement: Confinement | undefined): string[] {
  if (place.overlays.length === 0) return [];
  const bwrap = confinement?.canOverlay ? confinement.programs.bwrap : undefined;
  if (!bwrap) throw new Error('overlays cannot be mounted on this machine');
  const mounts = overlaysOf({ ...place, mountedAt: undefined }).flatMap(({ at, option }) => [...option, at]);
  return [bwrap, '--die-with-parent', '--dev-bind', '/', '/', ...mounts, '--'];
}

/** The system, the toolchains and `readable`. What lies at the scratch's path belongs to the checkout, and stays out. */
function machineMounts(place: Place, { files, canOverlay }: Confinement, readable: string[], own: string): Mount[] {
  const isOutside = (path: string) => !isWithin(path, seenPath(place));
  const mounts = SYSTEM.flatMap((path) => {
    const stats = statOf(path);
    return stats ? (stats.isSymbolicLink() ? link(path, readlinkSync(path)) : shown(path)) : [];
  });
  const named = readable.map((path) => ({ path, target: realpathSync.native(path) }));
  const wanted = [
    ...[...files.hidden, ...(place.hidden ?? []), ...knownSockets().filter((path) => !isWithin(path, own))].map((at) =>
      isFolder(at) ? empty(at) : { at, option: ['--ro-bind', '/dev/null'] },
    ),
    ...[...files.readable, ...named.map(({ target }) => target)].map(shown),
    ...files.caches.map((at, number) =>
      canOverlay ? cacheOverlay(at, place.caches && join(place.caches, `${number}`)) : shown(at),
    ),
  ];
  for (const mount of byDepth(wanted.filter(({ at }) => isOutside(at)))) {
    const isShown = mountOver(mount.at, mounts)?.real ?? false;
    const isNeeded = mount.real
      ? !isShown || mount.option[0] !== '--ro-bind'
      : isShown || files.homes.includes(mount.at);
    if (isNeeded && mount.at !== '/') mounts.push(mount);
  }
  const otherNames = [...files.links, ...named].filter(({ path, target }) => path !== target && isOutside(path));
  for (const { at, option } of byDepth(otherNames.map(({ path, target }) => link(path, target)))) {
    const over = mountOver(at, mounts);
    const isFree = !over?.real && over?.option[0] !== '--symlink' && !mounts.some((one) => isWithin(one.at, at));
    if (isFree && !isWithin(seenPath(place), at)) mounts.push({ at, option });
  }
  // HOME may be spelled through a link that is not shown.
  for (const home of files.homes) if (!mountOver(home, mounts)) mounts.push({ at: home, option: ['--dir'] });
  return mounts;
}

/**
 * A command can write to the folder that is its `/tmp`, so nothing is mounted through what it left there: each path
 * below `/tmp` starts in a new, empty mount.
 */
function mountsInTemp({ temp }: Place, mounts: Mount[]): Mount[] {
  const firsts = new Set(mounts.flatMap(({ at }) => /^\/tmp\/([^/]+)/.exec(at)?.[1] ?? []));
  return [...firsts].flatMap((name) => {
    if (statOf(join(temp, name))?.isDirectory() === false) rmSync(join(temp, name));
    return mounts.some(({ at }) => at === `/tmp/${name}`) ? [] : empty(`/tmp/${name}`);
  });
}

/** Bubblewrap's options for a command that sees only the system, the toolchains and its own files. */
export function confiningMounts(place: Place, confinement: Confinement, readable: string[], sockets: string): string[] {
  const mounts: Mount[] = [
    ...machineMounts(place, confinement, readable, sockets),
    ...[...new Set([place.temp, ownCaches(place)])].map((at) => ({ at, option: ['--bind', at] })),
    { at: seenPath(place), option: ['--bind', place.dir] },
    ...protectedIn(place).map((path) => ({ at: seenPath(place, path), option: ['--ro-bind', path] })),
    ...overlaysOf(place),
  ];
  const all = byDepth([...mountsInTemp(place, mounts), ...mounts]);
  const fixed = ['--dev', '/dev', '--bind', '/proc', '/proc', '--bind', place.temp, '/tmp', '--dir', '/var/tmp'];
  return ['--die-with-parent', ...fixed, ...all.flatMap(({ at, option }) => [...option, at])];
}
