import { realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { childOf, isWithin, namesIn, parentsOf, pathUnder, statOf } from '../../base/files.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import type { Project } from '../../ecosystems/environment.ts';
import { projectsOf } from '../../ecosystems/projects.ts';
import { FOLDER } from '../../git/raw-diff.ts';
import { entryFinder } from '../../git/tree-objects.ts';
import { readJsonFile } from '../../ledger/json-file.ts';
import { RepoPath } from '../../record/path.ts';
import type { Workspace } from '../workspace.ts';

/** A folder of installed packages, and where it belongs in a scratch. */
export interface DependencyFolder {
  /** Unset for a folder of programs that no ecosystem knows. */
  ecosystem?: string;
  path: RepoPath;
  source: string;
  /** The root of the tree that it was installed into, which its links and scripts may name. */
  origin: string;
}

export interface Dependencies {
  folders: DependencyFolder[];
  warnings: string[];
}

/** An approved install: the tree that it ran in, and the projects whose packages it replaces. */
export const Installation = z.object({
  origin: z.string(),
  projects: z.array(z.object({ ecosystem: z.string(), folder: RepoPath })),
});
export type Installation = z.infer<typeof Installation>;

export function installationFolder(ws: Workspace, id: string): string {
  return join(ws.folder, 'cache', `install-${id}`);
}

/** The packages of an approved install take the place of its projects' own. */
export async function withInstalled(
  ws: Workspace,
  project: Project,
  folders: DependencyFolder[],
  installed: string | undefined,
): Promise<Dependencies> {
  if (installed === undefined) return { folders, warnings: [] };
  const cache = installationFolder(ws, installed);
  const installation = await readJsonFile(join(cache, 'about.json'), Installation);
  if (!installation) {
    const warning = "The dependencies installed for this change have been cleaned up, so the checkout's are used.";
    return { folders, warnings: [warning] };
  }
  const own = await foldersIn(ws, { ...project, root: join(cache, 'files') }, installation.origin);
  const kept = withoutProjects(folders, installation.projects);
  return { folders: [...own, ...kept.filter(({ path }) => !own.some((folder) => folder.path === path))], warnings: [] };
}

export function withoutProjects(folders: DependencyFolder[], projects: Installation['projects']): DependencyFolder[] {
  return folders.filter(
    ({ ecosystem, path }) => !projects.some((one) => one.ecosystem === ecosystem && isWithin(path, one.folder)),
  );
}

/** The packages in their usual folders under the project's root, where the tree does not hold them itself. */
export async function foldersIn(ws: Workspace, project: Project, origin: string): Promise<DependencyFolder[]> {
  const { root } = project;
  const inTree = entryFinder(ws.store, project.tree.id);
  const found: DependencyFolder[] = [];
  for (const { id: ecosystem, environment } of ECOSYSTEMS) {
    for (const folder of new Set(['', ...projectsOf(environment.manifest, project.manifests)])) {
      for (const path of (environment.packageFolders ?? []).map((name) => childOf(folder, name))) {
        const link = statOf(root, path)?.isSymbolicLink();
        if (link === undefined || !statSync(join(root, path), { throwIfNoEntry: false })?.isDirectory()) continue;
        // Only the user's own links are followed. One that an install script made could lead anywhere.
        if (link && root !== ws.root) continue;
        const source = realpathSync(join(root, path));
        const isUsedInPlace = pathUnder(root, source) === undefined && environment.outside !== undefined;
        if (isUsedInPlace || (await environment.recognise?.(path, project))?.kind !== 'packages') continue;
        const above = await Promise.all(parentsOf(path).map(inTree));
        if ((await inTree(path)) || above.some((entry) => entry && entry.mode !== FOLDER)) continue;
        if (!found.some((outer) => isWithin(path, outer.path))) found.push({ ecosystem, path, source, origin });
      }
    }
  }
  return found;
}

/** Changes when packages are installed or removed, without reading the packages themselves. */
export function stampOf(source: string): unknown {
  const names = namesIn(source).filter((name) => !name.startsWith('.'));
  return [source, statOf(source, '')?.ino, names, ECOSYSTEMS.map(({ environment }) => environment.stamp?.(source))];
}
