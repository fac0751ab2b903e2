import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { FOLDER } from '../../git/raw-diff.ts';
import { entryFinder } from '../../git/tree-objects.ts';
import { readJsonFile } from '../../ledger/json-file.ts';
import { RepoPath } from '../../record/path.ts';
import { childOf, isWithin, namesIn, parentsOf, pathUnder, statOf } from '../../base/files.ts';
import type { Survey } from '../pool/survey.ts';
import type { Workspace } from '../workspace.ts';
import { ECOSYSTEMS, projectsOf, type Ecosystem } from './manifests.ts';
import { isEnvironment, outsideEnvironment, packageFolders } from './python.ts';

/** A folder of installed packages, and where it belongs in a scratch. */
export interface DependencyFolder {
  ecosystem: Ecosystem;
  path: RepoPath;
  source: string;
  /** The root of the tree that it was installed into, which its links and scripts may name. */
  origin: string;
}

export interface Dependencies {
  folders: DependencyFolder[];
  /** A Python environment outside the checkout, which is used where it is. */
  outside: string | undefined;
  pythonProjects: RepoPath[];
  warnings: string[];
}

/** An approved install: the tree that it ran in, and the projects whose packages it replaces. */
export const Installation = z.object({
  origin: z.string(),
  projects: z.array(z.object({ ecosystem: z.enum(['node', 'python']), folder: RepoPath })),
});
export type Installation = z.infer<typeof Installation>;

export function installationFolder(ws: Workspace, id: string): string {
  return join(ws.folder, 'cache', `install-${id}`);
}

/** The checkout's installed packages. Those of an approved install take the place of its projects' own. */
export async function findDependencies(
  ws: Workspace,
  survey: Survey,
  installed: string | undefined,
): Promise<Dependencies> {
  const warnings: string[] = [];
  let folders = await foldersIn(ws, survey, ws.root, ws.root);
  if (installed !== undefined) {
    const cache = installationFolder(ws, installed);
    const installation = await readJsonFile(join(cache, 'about.json'), Installation);
    if (installation) {
      const own = await foldersIn(ws, survey, join(cache, 'files'), installation.origin);
      const kept = withoutProjects(folders, installation.projects);
      folders = [...own, ...kept.filter(({ path }) => !own.some((folder) => folder.path === path))];
    } else {
      warnings.push("The dependencies installed for this change have been cleaned up, so the checkout's are used.");
    }
  }
  if (existsSync(join(ws.root, '.pnp.cjs')) && !(await entryFinder(ws.store, survey.tree)('.pnp.cjs'))) {
    warnings.push("Yarn Plug'n'Play files are not in the scratch. Make \"yarn install\" the policy's setup command.");
  }
  const pythonProjects = projectsOf('python', survey.manifests);
  const hasOwn = folders.some(({ ecosystem }) => ecosystem === 'python');
  return {
    folders,
    outside: hasOwn ? undefined : outsideEnvironment(ws.root, pythonProjects),
    pythonProjects,
    warnings,
  };
}

export function withoutProjects(folders: DependencyFolder[], projects: Installation['projects']): DependencyFolder[] {
  return folders.filter(
    ({ ecosystem, path }) => !projects.some((one) => one.ecosystem === ecosystem && isWithin(path, one.folder)),
  );
}

/** The dependency folders that lie under `root` and that the tree does not hold itself. */
export async function foldersIn(
  ws: Workspace,
  survey: Survey,
  root: string,
  origin: string,
): Promise<DependencyFolder[]> {
  const inTree = entryFinder(ws.store, survey.tree);
  const found: DependencyFolder[] = [];
  for (const ecosystem of ['node', 'python', 'php', 'ruby'] as const) {
    const anywhere = ecosystem === 'node' || ecosystem === 'python' ? [''] : [];
    for (const project of new Set([...anywhere, ...projectsOf(ecosystem, survey.manifests)])) {
      for (const path of ECOSYSTEMS[ecosystem].folders.map((name) => childOf(project, name))) {
        const link = statOf(root, path)?.isSymbolicLink();
        if (link === undefined || !statSync(join(root, path), { throwIfNoEntry: false })?.isDirectory()) continue;
        // Only the user's own links are followed. One that an install script made could lead anywhere.
        if (link && root !== ws.root) continue;
        const source = realpathSync(join(root, path));
        if (ecosystem === 'python' && (!isEnvironment(source) || pathUnder(root, source) === undefined)) continue;
        const above = await Promise.all(parentsOf(path).map(inTree));
        if ((await inTree(path)) || above.some((entry) => entry && entry.mode !== FOLDER)) continue;
        if (!found.some((outer) => isWithin(path, outer.path))) found.push({ ecosystem, path, source, origin });
      }
    }
  }
  return found;
}

/** Each package manager rewrites one of these whenever it changes anything. */
const RECORDS = [
  '.package-lock.json',
  '.modules.yaml',
  '.yarn-integrity',
  '.yarn-state.yml',
  'composer/installed.json',
  'conda-meta/history',
];

/** Changes when packages are installed or removed, without reading the packages themselves. */
export function stampOf(source: string): unknown {
  const lists = ['', ...packageFolders(source)].map((folder) =>
    namesIn(source, folder).filter((name) => !/^(\.|__pycache__)/.test(name)),
  );
  return [source, statOf(source, '')?.ino, lists, RECORDS.map((name) => statOf(source, name)?.ctimeMs)];
}
