import { copyFileSync, existsSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, posix } from 'node:path';
import { makeParents } from '../../../base/copy.ts';
import { relocateInto } from '../../../base/relocate.ts';
import { childOf, namesIn, parentOf, pathUnder, statOf } from '../../../base/files.ts';
import { displayPath, type RepoPath } from '../../../record/path.ts';
import { nameSome } from '../../../record/text.ts';
import { seenPath } from '../../../sandbox/place.ts';
import { installationOf } from '../../../sandbox/user-files.ts';
import type { Activation, Layer } from '../../environment.ts';
import { ownerOf, projectsOf } from '../../projects.ts';
import { type Distribution, distributionsIn, isCopy, layoutOf, ownNames, sourceOf } from './distributions.ts';
import {
  editableFiles,
  editableSources,
  environmentsIn,
  isConda,
  isEnvironment,
  MANIFEST,
  outsideEnvironment,
  packageFolders,
  PROGRAMS,
  textOf,
} from './virtualenv.ts';
import { isWindows } from '../../../base/platform.ts';

export const COMPILED = /\.(so|pyd)$/;
export const COMPILED_SOURCE = /\.(pyx|pxd|pxi|c|cc|cpp|cxx|h|hpp|rs|f90)$/;

export async function activate(scratch: Activation): Promise<void> {
  const { place, root } = scratch;
  const projects = projectsOf(MANIFEST, scratch.manifests);
  for (const layer of scratch.layers) {
    for (const inner of environmentsIn(layer.source)) await redirect(layer, inner, scratch);
  }

  const own = scratch.layers.filter(({ source }) => isEnvironment(source));
  const outside = own.length > 0 ? undefined : outsideEnvironment(root, projects);
  const active = own.find(({ path }) => join(root, path) === process.env.VIRTUAL_ENV);
  const first = active ?? own.find(({ path }) => !path.includes('/')) ?? (own.length === 1 ? own[0] : undefined);
  const environment = first ? join(seenPath(place), first.path) : outside;
  if (environment !== undefined) {
    const conda = isConda(first?.source ?? environment);
    place.env[conda ? 'CONDA_PREFIX' : 'VIRTUAL_ENV'] = environment;
    place.pathPrefix.push(join(environment, PROGRAMS), ...(conda && isWindows() ? [environment] : []));
    if (own.length < 2) place.env.UV_PROJECT_ENVIRONMENT = environment;
  }
  if (environment !== undefined || own.length > 0) place.env.UV_NO_SYNC = '1';
  if (own.length > 0 || projects.length === 0) return;

  // An environment elsewhere cannot be rewritten, but the search path comes before what it has installed.
  const sources = outside ? await outsideSources(outside, scratch) : await likelySources(projects, scratch);
  const paths = [...new Set(sources)].map((folder) => join(seenPath(place), folder));
  if (paths.length > 0)
    place.env.PYTHONPATH = [...paths, place.env.PYTHONPATH ?? process.env.PYTHONPATH ?? []].flat().join(delimiter);
}

/** With no environment to ask, the first project and those that changed are taken to be installed. */
async function likelySources(projects: RepoPath[], { root, differing }: Activation): Promise<RepoPath[]> {
  const changed = projects.length > 1 ? (await differing()).flatMap((path) => ownerOf(path, projects) ?? []) : [];
  return [projects[0]!, ...changed].flatMap((folder) => layoutOf(root, folder).slice(0, 1));
}

async function outsideSources(outside: string, scratch: Activation): Promise<RepoPath[]> {
  const { place, root } = scratch;
  place.readable.push(outside);
  const copied = (await copiedSources(outside, outside, scratch)).map(({ folder }) => folder);
  if (seenPath(place) === root) return copied;
  const { folders, unmapped } = editableSources(outside, root);
  if (unmapped.length > 0) {
    scratch.warnings.push(
      `${outside} imports ${nameSome(unmapped)} from the checkout, not the scratch, so tests may not run the change.`,
    );
  }
  return [...folders, ...copied];
}

/** Makes one environment of a layer import the scratch. */
async function redirect(
  { path, source, origin, writable }: Layer,
  inner: RepoPath,
  scratch: Activation,
): Promise<void> {
  const seen = seenPath(scratch.place);
  const environment = join(source, inner);
  const scripts = namesIn(environment, PROGRAMS).map((name) => `${PROGRAMS}/${name}`);
  for (const file of seen === origin ? [] : [...scripts, ...editableFiles(environment)]) {
    relocateInto(writable, source, childOf(inner, file), origin, seen);
  }
  // An install script could have written anything into an environment that is not the user's own.
  if (pathUnder(scratch.root, source) === undefined) return;
  for (const { copy, folder } of await copiedSources(environment, childOf(path, inner).replace(/\/$/, ''), scratch)) {
    const file = childOf(inner, `${copy.packages}/zz-countersign-${copy.name}.pth`);
    makeParents(writable, file);
    rmSync(join(writable, file), { force: true });
    writeFileSync(join(writable, file), `import sys; sys.path.insert(0, ${JSON.stringify(join(seen, folder))})\n`);
  }
}

/** Opens what an environment needs outside the checkout, and finds the tree's sources for each copy of them. */
async function copiedSources(environment: string, label: string, scratch: Activation) {
  const { place, root } = scratch;
  const interpreter = /^home\s*=\s*(.+?)\s*$/m.exec(textOf(join(environment, 'pyvenv.cfg')))?.[1];
  const program = join(environment, PROGRAMS, 'python');
  for (const folder of [interpreter, existsSync(program) && dirname(realpathSync(program))]) {
    if (folder && pathUnder(root, folder) === undefined) place.readable.push(installationOf(folder));
  }
  if (packageFolders(environment).length === 0) return [];
  const own = await ownNames(scratch);
  const found: { copy: Distribution; folder: RepoPath }[] = [];
  for (const copy of distributionsIn(environment)) {
    const { name, from, editable } = copy;
    if (!isCopy(copy, own, root)) {
      if (editable && from) scratch.neighbours.push(from);
      continue;
    }
    const folder = await sourceOf(copy, scratch);
    const differing = await scratch.differing();
    if (folder === undefined) {
      const names = new Set(copy.files().map((file) => posix.basename(file)));
      if (editable || differing.some((path) => names.has(posix.basename(path))))
        scratch.warnings.push(
          `${displayPath(label)} holds another copy of ${name}, so tests may not run the change. Install it with "pip install -e".`,
        );
      continue;
    }
    found.push({ copy, folder });
    scratch.notes.push(
      `Python imports ${name} from ${displayPath(folder || '.')}, not from its copy in ${displayPath(label)}.`,
    );
    lendBuiltFiles(join(environment, copy.packages), copy, folder, differing, scratch);
  }
  return found;
}

/** Version modules and compiled modules may exist only in the copy. A compiled one is good while its source is. */
function lendBuiltFiles(
  packages: string,
  copy: Distribution,
  folder: RepoPath,
  differing: RepoPath[],
  scratch: Activation,
): void {
  const isStale = differing.some((path) => COMPILED_SOURCE.test(path));
  for (const file of copy.files().filter((one) => COMPILED.test(one) || /version\w*\.py$/.test(one))) {
    const path = childOf(folder, file);
    const { dir } = scratch.place;
    const parent = join(dir, parentOf(path));
    if (differing.includes(path) || statOf(dir, path) || !existsSync(parent) || !statOf(packages, file)?.isFile())
      continue;
    if (pathUnder(realpathSync(dir), realpathSync(parent)) === undefined) continue;
    if (isStale && COMPILED.test(file)) {
      scratch.warnings.push(
        `${displayPath(file)} is compiled from sources that differ, so the tests do not run them. Give a setup command that builds it.`,
      );
    } else {
      copyFileSync(join(packages, file), join(dir, path));
      scratch.provided.push(path);
    }
  }
}
