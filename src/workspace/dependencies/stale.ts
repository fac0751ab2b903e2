import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TreeId } from '../../record/change.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { quote } from '../../sandbox/shell.ts';
import { childOf, IS_WINDOWS, isWithin, onDisk, parentOf, parentsOf } from '../../base/files.ts';
import { decodeText } from '../text.ts';
import { frozenTree } from '../trees.ts';
import type { Workspace } from '../workspace.ts';
import { declared, parsePackage } from './declared.ts';
import { ECOSYSTEMS, MANIFEST, projectsOf } from './manifests.ts';
import { PROGRAMS } from './python.ts';

/** A project whose manifests in a tree ask for other packages than the checkout has. */
export interface StaleProject {
  ecosystem: 'node' | 'python';
  folder: RepoPath;
  command: string;
  reason: string;
}

const NODE_LOCKFILES = ['pnpm-lock.yaml', 'yarn.lock', 'package-lock.json', 'npm-shrinkwrap.json'];

export async function staleProjects(ws: Workspace, id: TreeId): Promise<StaleProject[]> {
  const tree = frozenTree(ws, id);
  const manifests = (await tree.files()).map(({ path }) => path).filter((path) => MANIFEST.test(path));
  const stale: StaleProject[] = [];
  for (const ecosystem of ['node', 'python'] as const) {
    const all = projectsOf(ecosystem, manifests);
    // A manifest inside another project is a member of its workspace, or a fixture, unless it has packages of its own.
    const standsAlone = (folder: RepoPath) =>
      ECOSYSTEMS[ecosystem].folders.some((name) => existsSync(join(ws.root, folder, name)));
    const locked = (folder: RepoPath) =>
      ecosystem === 'python' || NODE_LOCKFILES.some((name) => manifests.includes(childOf(folder, name)));
    const roots = all.filter(
      (folder) =>
        !all.some((outer) => outer !== folder && isWithin(folder, outer)) || (standsAlone(folder) && locked(folder)),
    );
    for (const folder of roots) {
      const has = (name: string) => manifests.includes(childOf(folder, name));
      const own = manifests.filter(
        (path) =>
          ECOSYSTEMS[ecosystem].manifest.test(path) && roots.findLast((root) => isWithin(path, root)) === folder,
      );
      const hasMembers =
        ecosystem === 'node'
          ? has('pnpm-workspace.yaml') || (await packageIn(tree, folder))?.workspaces
          : has('uv.lock');
      const declaring = own.filter((path) => hasMembers || parentOf(path) === folder);
      const reason =
        (await whatDiffers(ws, tree, declaring)) ??
        (ecosystem === 'node' ? await whatIsMissing(ws, tree, folder) : undefined);
      const install =
        reason && (ecosystem === 'node' ? await nodeCommand(tree, folder, has) : pythonCommand(declaring, folder, has));
      if (reason && install)
        stale.push({
          ecosystem,
          folder,
          reason,
          command: folder ? `(cd ${quote(`./${folder}`)} && ${install})` : install,
        });
    }
  }
  return stale;
}

async function whatDiffers(ws: Workspace, tree: FrozenTree, manifests: RepoPath[]): Promise<string | undefined> {
  const differing: RepoPath[] = [];
  for (const path of manifests) {
    const onDiskNow = await readFile(onDisk(ws.root, path)).then(decodeText, () => undefined);
    if (declared(path, await tree.readText(path)) !== declared(path, onDiskNow)) differing.push(path);
  }
  if (differing.length === 0) return undefined;
  return `The dependencies in ${nameSome(differing.map(displayPath))} differ from the checkout's.`;
}

async function packageIn(tree: FrozenTree, folder: RepoPath) {
  return parsePackage((await tree.readText(childOf(folder, 'package.json'))) ?? '');
}

/** The checkout's manifest may be as new as the tree's, with nothing installed for it yet. */
async function whatIsMissing(ws: Workspace, tree: FrozenTree, folder: RepoPath): Promise<string | undefined> {
  const manifest = await packageIn(tree, folder);
  const homes = ['', ...parentsOf(childOf(folder, 'package.json'))].map((each) => join(ws.root, each, 'node_modules'));
  // A project deep in the tree that was never installed is more likely an example than something the checks need.
  if (!manifest || existsSync(join(ws.root, folder, '.pnp.cjs')) || (folder !== '' && !existsSync(homes.at(-1)!)))
    return undefined;
  const names = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  const missing = names.filter((name) => !homes.some((home) => existsSync(join(home, name))));
  return missing.length > 0 ? `The checkout has not installed ${nameSome(missing.map(displayPath))}.` : undefined;
}

async function nodeCommand(tree: FrozenTree, folder: RepoPath, has: (name: string) => boolean): Promise<string> {
  if (has('pnpm-lock.yaml') || has('pnpm-workspace.yaml')) return 'pnpm install --no-frozen-lockfile';
  if (!has('yarn.lock')) return 'npm install --no-audit --no-fund';
  const modern = (await tree.readText(childOf(folder, 'yarn.lock')))?.includes('__metadata:');
  return modern ? 'YARN_NODE_LINKER=node-modules yarn install --no-immutable' : 'yarn install';
}

function pythonCommand(manifests: RepoPath[], folder: RepoPath, has: (name: string) => boolean): string | undefined {
  if (has('uv.lock')) return 'uv sync';
  if (has('poetry.lock')) return '(poetry check --lock || poetry lock) && poetry install';
  const lists = manifests
    .map((path) => path.slice(folder ? folder.length + 1 : 0))
    .filter((name) => name.startsWith('requirements'));
  const wanted =
    lists.length > 0
      ? lists.map((name) => `-r ${quote(name)}`)
      : has('pyproject.toml') || has('setup.py')
        ? ['-e .']
        : [];
  if (wanted.length === 0) return undefined;
  // Test runners are often installed beside a project without being declared in it.
  const create = `${IS_WINDOWS ? 'python' : 'python3'} -m venv --system-site-packages .venv`;
  return `${create} && .venv/${PROGRAMS}/python -m pip install ${wanted.join(' ')}`;
}
