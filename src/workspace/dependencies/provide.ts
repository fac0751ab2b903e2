import { mkdirSync, rmSync } from 'node:fs';
import { delimiter, isAbsolute, join, posix } from 'node:path';
import { copyAll, makeFolder, makeParents, mirror } from '../../base/copy.ts';
import { relocateInto } from '../../base/relocate.ts';
import { isWithin, parentOf, pathUnder, statOf } from '../../base/files.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import type { Layer } from '../../ecosystems/environment.ts';
import type { RepoPath } from '../../record/path.ts';
import { barePlace, type Place, seenPath } from '../../sandbox/place.ts';
import { digest } from '../digest.ts';
import type { Supplied } from '../ignored/plan.ts';
import type { Slot } from '../pool/slot.ts';
import { alignTimes } from '../pool/times.ts';
import type { Supplies } from '../supplies.ts';
import type { Workspace } from '../workspace.ts';
import { findNeighbours, openNeighbours } from './neighbours.ts';
import type { Provision } from './provision.ts';
import { cloneFolder } from '../../sandbox/clone-folder.ts';

/** Lists of folders in the owner's shell, which may name folders of the checkout. */
const PATH_LISTS = ['PATH', 'PYTHONPATH', 'NODE_PATH', 'RUBYLIB', 'LD_LIBRARY_PATH', 'GEM_PATH'];

export interface Providing {
  /** Whether commands see the scratch at the checkout's path. */
  atCheckout: boolean;
  canOverlay: boolean;
  signal: AbortSignal;
  copiedAt: number;
  /** Set for a scratch of a series: the build folders that the last one left, which are `mounted` or in the scratch. */
  series?: { continued: boolean; kept: RepoPath[]; mounted: RepoPath[] };
}

/** The folder in which a series keeps what its builds write to a mounted folder. */
function upperOf(slot: Slot, path: RepoPath): string {
  return join(slot.builds, digest(path));
}

/** Puts packages and ignored files in a scratch: mounted copy-on-write where they are large and the sandbox can. */
export async function provide(ws: Workspace, slot: Slot, supplies: Supplies, how: Providing): Promise<Provision> {
  const { dependencies, project } = supplies;
  const place: Place = { ...barePlace(slot.dir, slot.temp), readable: [slot.objects] };
  if (how.atCheckout) place.mountedAt = ws.root;
  if (how.series) mkdirSync((place.caches = join(slot.builds, 'caches')), { recursive: true });
  place.env = pathLists(ws.root, seenPath(place));
  const provision: Provision = {
    place,
    layers: [],
    notes: [],
    warnings: [...dependencies.warnings],
    provided: [],
    mountedBuilds: [],
  };

  function mount(path: RepoPath, source: string, upper: string): string {
    makeParents(slot.dir, path);
    makeFolder(slot.dir, path);
    for (const made of [upper, `${upper}.work`]) mkdirSync(made, { recursive: true });
    place.overlays.push({ source, target: join(slot.dir, path), upper, work: `${upper}.work` });
    return upper;
  }
  async function copy(path: RepoPath, source: string, without: RepoPath[] = []): Promise<string> {
    makeParents(slot.dir, path);
    const inside = new Set(without.map((file) => posix.relative(`/${path}`, `/${file}`)));
    if (inside.size > 0 || !(await cloneFolder(source, join(slot.dir, path))))
      await mirror(source, join(slot.dir, path), how.copiedAt, how.signal, inside);
    return join(slot.dir, path);
  }

  const owners = new Map<Layer, string | undefined>();
  for (const [number, { ecosystem, path, source, origin }] of dependencies.folders.entries()) {
    const writable = how.canOverlay ? mount(path, source, join(slot.layers, `${number}`)) : await copy(path, source);
    owners.set({ path, source, origin, writable }, ecosystem);
  }
  provision.layers = [...owners.keys()];

  let usesTimes = false;
  for (const entry of supplies.supplied) {
    const { path, without, isSmall, buildFolder } = entry;
    const source = join(ws.root, path);
    const mounts = how.canOverlay && !isSmall && without.length === 0 && statOf(source, '')?.isDirectory();
    if (!buildFolder) {
      if (mounts) mount(path, source, join(slot.layers, digest(path)));
      else if (statOf(source, '')?.isDirectory()) await copy(path, source, without);
      else await copyAll(ws.root, slot.dir, path);
      provision.provided.push(path);
    } else if (how.series?.continued) {
      if (how.series.mounted.includes(path) && how.series.kept.includes(path)) {
        mount(path, source, upperOf(slot, path));
        provision.mountedBuilds.push(path);
      } else if (!how.series.kept.includes(path)) copySettings(ws, slot, place, entry);
    } else if (how.atCheckout && (mounts || isSmall) && (await fits(entry, supplies))) {
      if (mounts) provision.mountedBuilds.push(path);
      if (mounts) mount(path, source, upperOf(slot, path));
      else await copy(path, source, without);
      usesTimes = true;
    } else {
      copySettings(ws, slot, place, entry);
    }
  }
  if (usesTimes) await alignTimes(ws, slot, await project.unlikeCheckout());

  const neighbours = findNeighbours(ws, project.manifests);
  for (const { id, environment } of ECOSYSTEMS) {
    const layers = provision.layers.filter((layer) => owners.get(layer) === id);
    await environment.activate?.({ ...project, ...provision, layers, neighbours, canOverlay: how.canOverlay });
  }
  provision.warnings.push(...openNeighbours(ws, slot, place, neighbours));
  return provision;
}

async function fits({ path, buildFolder }: Supplied, { project }: Supplies): Promise<boolean> {
  return !buildFolder?.exact || !(await project.unlikeCheckout()).some((file) => isWithin(file, parentOf(path)));
}

/** A build starts from nothing but the owner's options. */
function copySettings({ root }: Workspace, slot: Slot, place: Place, { path, buildFolder }: Supplied): void {
  rmSync(join(slot.dir, path), { recursive: true, force: true });
  for (const name of buildFolder?.settings ?? [])
    relocateInto(slot.dir, root, `${path}/${name}`, root, seenPath(place));
}

/** The owner's search paths, with the scratch in the place of the checkout. A relative entry means a folder of it too. */
function pathLists(root: string, seen: string): Record<string, string> {
  const moved = (folder: string) => {
    const inside = isAbsolute(folder) ? pathUnder(root, folder) : undefined;
    return inside === undefined ? folder : join(seen, inside);
  };
  return Object.fromEntries(
    PATH_LISTS.flatMap((name) => {
      const folders = process.env[name]?.split(delimiter).filter(Boolean);
      return folders ? [[name, folders.map(moved).join(delimiter)]] : [];
    }),
  );
}
