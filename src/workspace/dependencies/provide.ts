import { mkdirSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import { barePlace, type Place } from '../../sandbox/place.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { childOf, IS_WINDOWS, linksIn, namesIn, onDisk, pathUnder, statOf } from '../../base/files.ts';
import type { Slot } from '../pool/slot.ts';
import { makeFolder, makeParents, mirror, putLink, relocated } from './copy.ts';
import type { Dependencies, DependencyFolder } from './find.ts';
import { editableFiles, editableSources, isConda, PROGRAMS, sourceLayout } from './python.ts';

/** A dependency folder in a scratch. What is written to it lands in `writable`, never in its source. */
export interface Layer {
  path: RepoPath;
  writable: string;
}

export interface Provision {
  place: Place;
  layers: Layer[];
  warnings: string[];
}

/** Mounts each dependency folder copy-on-write, or copies it where the sandbox cannot mount. */
export async function provideDependencies(
  root: string,
  slot: Slot,
  dependencies: Dependencies,
  how: { sandbox: Sandbox; signal: AbortSignal; copiedAt: number },
): Promise<Provision> {
  const place = { ...barePlace(slot.dir, slot.temp), readable: [slot.objects] };
  const layers: Layer[] = [];
  for (const [number, folder] of dependencies.folders.entries()) {
    const target = join(slot.dir, folder.path);
    const [upper, work] = [join(slot.layers, `${number}`), join(slot.layers, `${number}.work`)];
    makeParents(slot.dir, folder.path);
    makeFolder(slot.dir, folder.path);
    if (how.sandbox.canOverlay) {
      for (const made of [upper, work]) mkdirSync(made, { recursive: true });
      place.overlays.push({ source: folder.source, target, upper, work });
    } else {
      await mirror(folder.source, target, how.copiedAt, how.signal);
    }
    const writable = how.sandbox.canOverlay ? upper : target;
    redirect(folder, writable, place);
    layers.push({ path: folder.path, writable });
  }
  if (layers.some(({ path }) => path === 'node_modules')) {
    place.pathPrefix.push(join(slot.dir, 'node_modules', '.bin'));
    // pnpm would notice the new location, and try to install everything again.
    place.env.pnpm_config_verify_deps_before_run = 'false';
  }
  return {
    place,
    layers,
    warnings: [...dependencies.warnings, ...activatePython(root, place, dependencies)],
  };
}

/** Links and scripts that name the checkout would run the user's code in place of the change. They get the scratch's path. */
function redirect({ ecosystem, path, source, origin }: DependencyFolder, writable: string, place: Place): void {
  const programs = ecosystem === 'python' ? PROGRAMS : '.bin';
  const scripts = namesIn(source, programs).map((name) => `${programs}/${name}`);
  for (const script of ecosystem === 'python' ? [...scripts, ...editableFiles(source)] : scripts) {
    const bytes = relocated(source, script, origin, place.dir);
    if (!bytes) continue;
    makeParents(writable, script);
    rmSync(onDisk(writable, script), { force: true });
    writeFileSync(onDisk(writable, script), bytes, { mode: statOf(source, script)!.mode });
  }
  if (ecosystem !== 'node') return;
  for (const link of packageLinks(source)) {
    const target = readlinkSync(onDisk(source, link));
    const leadsTo = resolve(dirname(join(origin, path, link)), target);
    const inside = pathUnder(origin, leadsTo);
    if (inside !== undefined && !isAbsolute(target)) continue;
    makeParents(writable, link);
    putLink(writable, link, inside === undefined ? leadsTo : join(place.dir, inside));
    // A package that the user has linked from elsewhere. An install script's links open nothing.
    const linkedPackage =
      inside === undefined && pathUnder(origin, source) !== undefined && statOf(leadsTo, 'package.json');
    if (linkedPackage && pathUnder(leadsTo, origin) === undefined) place.readable.push(leadsTo);
  }
}

/** The links among the packages. On Windows every link is absolute, those in pnpm's store included. */
function packageLinks(source: string): RepoPath[] {
  const stores = IS_WINDOWS ? namesIn(source, '.pnpm').map((name) => `.pnpm/${name}/node_modules`) : [];
  return ['', '.bin', '.pnpm/node_modules', ...stores].flatMap((folder) => {
    const scopes = namesIn(source, folder).filter(
      (name) => name.startsWith('@') && statOf(source, childOf(folder, name))?.isDirectory(),
    );
    return [folder, ...scopes.map((scope) => childOf(folder, scope))].flatMap((each) => linksIn(source, each));
  });
}

function activatePython(root: string, place: Place, { folders, outside, pythonProjects }: Dependencies): string[] {
  const own = folders.filter(({ ecosystem }) => ecosystem === 'python');
  const first = own.find(({ path }) => !path.includes('/')) ?? (own.length === 1 ? own[0] : undefined);
  const environment = first ? join(place.dir, first.path) : outside;
  if (environment !== undefined) {
    const conda = isConda(first?.source ?? environment);
    place.env[conda ? 'CONDA_PREFIX' : 'VIRTUAL_ENV'] = environment;
    place.pathPrefix.push(join(environment, PROGRAMS), ...(conda && IS_WINDOWS ? [environment] : []));
    if (own.length < 2) place.env.UV_PROJECT_ENVIRONMENT = environment;
  }
  if (environment !== undefined || own.length > 0) place.env.UV_NO_SYNC = '1';
  if (own.length > 0) return [];

  // An environment elsewhere cannot be rewritten, but the search path comes before its editable installs.
  const { folders: sources, unmapped } = outside
    ? editableSources(outside, root)
    : { folders: pythonProjects.slice(0, 1).flatMap((project) => sourceLayout(root, project)), unmapped: [] };
  if (sources.length > 0) place.env.PYTHONPATH = sources.map((folder) => join(place.dir, folder)).join(delimiter);
  if (!outside) return [];
  place.readable.push(outside);
  if (unmapped.length === 0) return [];
  return [
    `${outside} imports ${nameSome(unmapped)} from the checkout, not the scratch, so tests may not run the change.`,
  ];
}
