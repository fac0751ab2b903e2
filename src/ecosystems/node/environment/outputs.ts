/** Which ignored files a package's build script makes, whether they fit a tree, and the order in which to make them. */
import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { childOf, isWithin, parentOf, statOf, walk } from '../../../base/files.ts';
import type { RepoPath } from '../../../record/path.ts';
import type { Build, Project, Role } from '../../environment.ts';
import { isProse, ownerOf } from '../../projects.ts';
import { managerOf, type PackageJson, packagesOf, requirementsOf } from './packages.ts';

type Packages = Map<RepoPath, PackageJson>;

const OUTPUT_NAME =
  /^\.?(dist|distribution|build|built|lib|out|es\d*|esm|cjs|umd|module|types|typings)([-_.]\w+)?$|^\.tshy|\.tsbuildinfo$/;
const ENTRY_KEYS = ['main', 'module', 'browser', 'types', 'typings', 'bin', 'exports', 'imports', 'files'];
const BUILD_SCRIPTS = ['build', 'compile', 'bundle', 'prepack', 'prepare', 'prepublishOnly', 'prepublish'];
const GENERATE_SCRIPTS = ['generate', 'codegen', 'gen'];
const CODE = /\.([cm]?[jt]sx?|vue|svelte|json)$/;
const MOST_TESTS_READ = 2000;

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);

function entryPoints(manifest: PackageJson, keys = ENTRY_KEYS): string[] {
  return keys.flatMap((key) => textsIn(manifest[key])).map((path) => posix.normalize(path).replace(/^\//, ''));
}

/** The package that builds for a folder: its own, or one above it that builds all its members. */
function builderOf(folder: RepoPath, packages: Packages, names: string[]) {
  for (const [at, { scripts }] of [...packages].toReversed()) {
    const script = names.find(
      (name) => scripts[name] && !/^(husky|simple-git-hooks|lefthook)\b[^&;]*$|--watch\b/.test(scripts[name]),
    );
    if (script && isWithin(folder, at)) return { folder: at, script };
  }
  return undefined;
}

/** The packages of the tree that one needs, however indirectly, and itself. */
function closureOf(folder: RepoPath, packages: Packages, project: Project): Set<RepoPath> {
  const byName = new Map([...packages].filter(([at]) => !project.isTest(`${at}/`)).map(([at, { name }]) => [name, at]));
  const closure = new Set([folder]);
  for (const at of closure) {
    for (const name of Object.keys(requirementsOf(packages.get(at)!)))
      if (byName.has(name)) closure.add(byName.get(name)!);
  }
  return closure;
}

async function isOutput(path: RepoPath, folder: RepoPath, manifest: PackageJson, project: Project): Promise<boolean> {
  const inside = posix.relative(`/${folder}`, `/${path}`);
  if (OUTPUT_NAME.test(inside) || entryPoints(manifest).some((entry) => isWithin(entry, inside))) return true;
  const stem = /^(.*?)\.(?:d\.[cm]?ts|[cm]?js)(?:\.map)?$/.exec(path)?.[1];
  if (stem === undefined) return false;
  const sources = [
    stem,
    childOf(folder, `src/${posix.relative(`/${folder}`, `/${stem}`).replace(/^(lib|dist)\//, '')}`),
  ];
  const found = sources.flatMap((one) => ['ts', 'tsx', 'mts', 'cts'].map((ending) => project.has(`${one}.${ending}`)));
  return (await Promise.all(found)).includes(true);
}

/** Whether another package, a script or a test loads the output. Most suites load the sources, and need no build. */
async function isLoaded(path: RepoPath, folder: RepoPath, packages: Packages, project: Project): Promise<boolean> {
  const { tree } = project;
  const manifest = packages.get(folder)!;
  const { name, scripts } = manifest;
  const inside = posix.relative(`/${folder}`, `/${path}`);
  if (name && [...packages.values()].some((other) => name in requirementsOf(other))) return true;
  const testing = ['pretest', 'test'].map((script) => scripts[script] ?? '').join(' ');
  if (/\brun(-[sp])? (\S+ )*(build|compile)(\s|$)|\b(yarn|pnpm) (build|compile)(\s|$)/.test(testing)) return false;
  const isEntry = entryPoints(manifest, ['main', 'bin', 'exports', 'imports']).some((entry) => isWithin(entry, inside));
  const stem = escapeRegExp(inside.replace(/(?<=.)\.[cm]?js$/, ''));
  const forms = [
    `['"\`/ ]${stem}(\\.[cm]?js)?['"\`/]`,
    ...(isEntry
      ? [`(from|import|require)[\\s(]+['"]((\\.\\.?/?)+${name ? `|${escapeRegExp(name)}(/[^'"]*)?` : ''}|#[^'"]+)['"]`]
      : []),
  ];
  const loading = new RegExp(forms.join('|'));
  if (loading.test(` ${testing}/`)) return true;
  const tests = (await tree.files()).filter(({ path: file }) => CODE.test(file) && project.isTest(file));
  const own = tests.filter((file) => isWithin(file.path, folder));
  // A member with no tests of its own may be tested from the root.
  for (const file of (own.length > 0 ? own : tests).slice(0, MOST_TESTS_READ)) {
    if (loading.test((await tree.readText(file.path)) ?? '')) return true;
  }
  return false;
}

async function surveyOutput(project: Project, path: RepoPath): Promise<{ builtAt: number; holdsTests: boolean }> {
  let [builtAt, holdsTests] = [0, false];
  for await (const entry of walk(project.root, path)) {
    if (!entry.stats.isDirectory()) builtAt = Math.max(builtAt, entry.stats.mtimeMs);
    holdsTests ||= /\.[cm]?js$/.test(entry.path) && project.isTest(entry.path);
  }
  return { builtAt, holdsTests };
}

export async function outputRole(path: RepoPath, project: Project): Promise<Role | undefined> {
  const packages = await packagesOf(project);
  const folders = [...packages.keys()];
  const folder = ownerOf(parentOf(path), folders);
  const builder = folder === undefined ? undefined : builderOf(folder, packages, BUILD_SCRIPTS);
  if (folder === undefined || !builder || !(await isOutput(path, folder, packages.get(folder)!, project)))
    return undefined;

  const { builtAt, holdsTests } = await surveyOutput(project, path);
  const closure = closureOf(folder, packages, project);
  const isInput = (file: RepoPath) => {
    if (isProse(file) || (project.isTest(file) && !holdsTests)) return false;
    const owner = ownerOf(file, folders);
    if (owner === undefined || closure.has(owner)) return true;
    // The root of a workspace holds the build's settings, and may build its members' sources.
    return isWithin(folder, owner) || (isWithin(owner, folder) && isWithin(file, builder.folder) && folder === '');
  };
  const isNewer = (file: RepoPath) =>
    /\.[cm]?[jt]sx?$/.test(file) &&
    isInput(file) &&
    closure.has(ownerOf(file, folders) ?? folder) &&
    (statOf(project.root, file)?.mtimeMs ?? 0) > builtAt;
  const stale =
    (await project.differing()).some(isInput) || (await project.tree.files()).some((file) => isNewer(file.path));
  if (!stale || !(await isLoaded(path, folder, packages, project))) return { kind: 'output', stale };

  const command = `${await managerOf(builder.folder, project)} run ${builder.script}`;
  // A package's closure is larger than that of any package that it needs.
  const own = { folder, command, order: closure.size, isInput };
  const shared = { ...own, folder: builder.folder, isInput: (file: RepoPath) => !isProse(file) };
  return { kind: 'output', stale, build: builder.folder === folder ? own : shared };
}

export async function generatorOf(path: RepoPath, project: Project): Promise<Build | undefined> {
  const packages = await packagesOf(project);
  const own = packages.get(ownerOf(parentOf(path), [...packages.keys()]) ?? '')?.scripts ?? {};
  const naming = Object.keys(own).filter(
    (name) => /^[\w:-]+$/.test(name) && /gen|build|compile/.test(name) && own[name]!.includes(posix.basename(path)),
  );
  const builder = builderOf(parentOf(path), packages, [...naming, ...GENERATE_SCRIPTS, ...BUILD_SCRIPTS]);
  if (!builder) return undefined;
  const command = `${await managerOf(builder.folder, project)} run ${builder.script}`;
  return { folder: builder.folder, command, order: 0, isInput: (file) => !isProse(file) && !project.isTest(file) };
}
