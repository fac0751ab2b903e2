import { readFileSync, readlinkSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import { makeParents, putLink } from '../../../base/copy.ts';
import { relocateInto } from '../../../base/relocate.ts';
import { childOf, isWithin, linksIn, namesIn, onDisk, parentsOf, pathUnder, statOf } from '../../../base/files.ts';
import { displayPath, type RepoPath } from '../../../record/path.ts';
import { seenPath } from '../../../sandbox/place.ts';
import type { Activation, Layer } from '../../environment.ts';
import { ownerOf } from '../../projects.ts';
import { type PackageJson, packagesOf, requirementsOf } from './packages.ts';
import { platform } from '../../../base/platform.ts';

export async function activate(scratch: Activation): Promise<void> {
  const { place } = scratch;
  const layers = scratch.layers.filter(({ path }) => posix.basename(path) === 'node_modules');
  for (const layer of layers) redirect(layer, scratch);
  if (layers.some(({ path }) => path === 'node_modules'))
    place.pathPrefix.push(join(seenPath(place), 'node_modules', '.bin'));
  // pnpm would find the manifests or the location changed, and try to install everything again.
  if (layers.length > 0) place.env.pnpm_config_verify_deps_before_run = 'false';
  if (seenPath(place) !== scratch.root) relocatePlugAndPlay(scratch);
  await linkCopies(layers, scratch);
}

/** Links and scripts that name the checkout would run the user's code in place of the change. They get the scratch's path. */
function redirect({ path, source, origin, writable }: Layer, { root, place, neighbours }: Activation): void {
  const seen = seenPath(place);
  const moved = seen !== origin;
  if (moved) for (const name of namesIn(source, '.bin')) relocateInto(writable, source, `.bin/${name}`, origin, seen);
  for (const link of packageLinks(source)) {
    const target = readlinkSync(onDisk(source, link));
    const leadsTo = resolve(dirname(join(origin, path, link)), target);
    const inside = pathUnder(origin, leadsTo);
    if (moved && (inside === undefined || isAbsolute(target))) {
      makeParents(writable, link);
      putLink(writable, link, inside === undefined ? leadsTo : join(seen, inside));
    }
    // A package that the user has linked from elsewhere. An install script's links open nothing.
    const isLinked = inside === undefined && pathUnder(root, source) !== undefined && statOf(leadsTo, 'package.json');
    if (isLinked) neighbours.push(leadsTo);
  }
}

/** The links among the packages. On Windows every link is absolute, those in pnpm's store included. */
function packageLinks(source: string): RepoPath[] {
  const stores = platform().hasJunctions ? namesIn(source, '.pnpm').map((name) => `.pnpm/${name}/node_modules`) : [];
  return ['', '.bin', '.pnpm/node_modules', ...stores].flatMap((folder) => {
    const scopes = namesIn(source, folder).filter(
      (name) => name.startsWith('@') && statOf(source, childOf(folder, name))?.isDirectory(),
    );
    return [folder, ...scopes.map((scope) => childOf(folder, scope))].flatMap((each) => linksIn(source, each));
  });
}

/** Yarn names its shared cache from the project's folder, plainly or as `__virtual__/NAME/LEVELS UP/PATH`. */
function relocatePlugAndPlay({ root, place }: Activation): void {
  const moved = (path: string) => relative(place.dir, resolve(root, path)).split(sep).join('/');
  const virtual = (_: string, start: string, levels: string, rest: string) => {
    const path = posix.join('.yarn', '../'.repeat(Number(levels)), rest);
    if (!path.startsWith('../')) return `${start}${levels}/${rest}`;
    const [up = ''] = /^(\.\.\/)*/.exec(moved(path)) ?? [];
    return `${start}${up.length / 3 + 1}/${moved(path).slice(up.length)}/`;
  };
  for (const name of ['.pnp.cjs', '.pnp.js', '.pnp.data.json'].filter((one) => statOf(place.dir, one)?.isFile())) {
    const text = readFileSync(join(place.dir, name), 'utf8');
    const changed = text
      .replace(/("packageLocation": ")(\.\.\/[^"]*)/g, (_, key: string, path: string) => `${key}${moved(path)}/`)
      .replace(/("packageLocation": "\.\/\.yarn\/__virtual__\/[^/"]+\/)(\d+)\/([^"]*)/g, virtual);
    if (changed !== text) writeFileSync(join(place.dir, name), changed);
  }
}

/** The folder of the tree that a requirement names, if it is taken from the repository and not from a registry. */
function sourceOf(name: string, spec: string, folder: RepoPath, packages: Map<RepoPath, PackageJson>) {
  if (spec.startsWith('workspace:')) return [...packages].find(([, manifest]) => manifest.name === name)?.[0];
  const path = /^(?:(?:file|link|portal):|(?=\.))(.*)/.exec(spec)?.[1];
  const source = path === undefined ? undefined : posix.join(folder, path).replace(/^\.\/?$|\/$/, '');
  return source !== undefined && packages.has(source) ? source : undefined;
}

async function importsItself(name: string, folder: RepoPath, { tree, isTest }: Activation): Promise<boolean> {
  for (const { path } of await tree.files()) {
    if (!isWithin(path, folder) || !isTest(path) || !/\.[cm]?[jt]sx?$/.test(path)) continue;
    const text = (await tree.readText(path)) ?? '';
    const specifiers = text.matchAll(/\b(?:from|import|require)[\s(]+['"]([^'"]+)/g);
    if ([...specifiers].some(([, specifier]) => isWithin(specifier!, name))) return true;
  }
  return false;
}

/** A package of the tree that is installed as a copy would be tested in place of its source. It becomes a link. */
async function linkCopies(layers: Layer[], scratch: Activation): Promise<void> {
  if (layers.length === 0) return;
  const packages = await packagesOf(scratch);
  const touched = new Set<RepoPath | undefined>();
  function copyOf(name: string, folder: RepoPath): Layer | undefined {
    const homes = [folder, ...parentsOf(folder).toReversed(), ''].map((at) => childOf(at, 'node_modules'));
    const layer = homes
      .map((home) => layers.find(({ path }) => path === home))
      .find((one) => one && statOf(one.source, `${name}/package.json`));
    const isCopy = layer && realpathSync(join(layer.source, name)).includes(`${sep}node_modules${sep}`);
    return isCopy ? layer : undefined;
  }
  for (const [folder, manifest] of packages) {
    const wanted = Object.entries(requirementsOf(manifest)).map(
      ([name, spec]) => [name, sourceOf(name, spec, folder, packages)] as const,
    );
    for (const [name, source] of [...wanted, [manifest.name ?? '', folder] as const]) {
      const layer = source !== undefined && /^(@[\w-][\w.-]*\/)?[\w-][\w.-]*$/.test(name) && copyOf(name, folder);
      if (source === undefined || !layer) continue;
      const isDeclared = wanted.some((one) => one[0] === name && one[1] !== undefined);
      if (!isDeclared && (name in requirementsOf(manifest) || !(await importsItself(name, folder, scratch)))) continue;
      if (touched.size === 0)
        for (const path of await scratch.differing()) touched.add(ownerOf(path, [...packages.keys()]));
      if (!touched.has(source)) continue;
      makeParents(layer.writable, name);
      putLink(layer.writable, name, join(seenPath(scratch.place), source));
      scratch.notes.push(
        `${name} is loaded from ${displayPath(source || '.')}, not from its copy in ${displayPath(layer.path)}.`,
      );
    }
  }
}
