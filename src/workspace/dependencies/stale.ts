import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { childOf, isWithin, onDisk, parentOf } from '../../base/files.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import type { Installer } from '../../ecosystems/environment.ts';
import { ownerOf, projectsOf } from '../../ecosystems/projects.ts';
import type { TreeId } from '../../record/change.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { quote } from '../../record/text.ts';
import { editableText } from '../text.ts';
import { frozenTree } from '../trees.ts';
import type { Workspace } from '../workspace.ts';

/** A project whose manifests in a tree ask for other packages than the checkout has. */
export interface StaleProject {
  ecosystem: string;
  installer: Installer;
  folder: RepoPath;
  command: string;
  reason: string;
}

export async function staleProjects(ws: Workspace, id: TreeId): Promise<StaleProject[]> {
  const tree = frozenTree(ws, id);
  const paths = (await tree.files()).map(({ path }) => path);
  const stale: StaleProject[] = [];
  for (const { id: ecosystem, environment } of ECOSYSTEMS) {
    const { installer, manifest, packageFolders = [] } = environment;
    if (!installer) continue;
    const manifests = paths.filter((path) => manifest.test(path));
    const hasIn = (folder: RepoPath) => (name: string) => manifests.includes(childOf(folder, name));
    const all = projectsOf(manifest, manifests);
    // A manifest inside another project is a member of its workspace, or a fixture, unless it has packages of its own.
    const standsAlone = (folder: RepoPath) =>
      packageFolders.some((name) => existsSync(join(ws.root, folder, name))) && installer.standsAlone(hasIn(folder));
    const roots = all.filter(
      (folder) => !all.some((outer) => outer !== folder && isWithin(folder, outer)) || standsAlone(folder),
    );
    for (const folder of roots) {
      const own = manifests.filter((path) => ownerOf(path, roots) === folder);
      const beside = own.filter((path) => parentOf(path) === folder);
      const declaring = (await installer.hasMembers(tree, folder, hasIn(folder))) ? own : beside;
      const reason =
        (await whatDiffers(ws, tree, declaring, installer)) ?? (await whatIsMissing(ws, tree, folder, installer));
      const names = beside.map((path) => path.slice(childOf(folder, '').length));
      const install = reason && (await installer.command(tree, folder, names));
      if (!reason || !install) continue;
      const command = folder ? `(cd ${quote(`./${folder}`)} && ${install})` : install;
      stale.push({ ecosystem, installer, folder, reason, command });
    }
  }
  return stale;
}

async function whatDiffers(ws: Workspace, tree: FrozenTree, manifests: RepoPath[], installer: Installer) {
  const differing: RepoPath[] = [];
  for (const path of manifests) {
    const onDiskNow = await readFile(onDisk(ws.root, path)).then(editableText, () => undefined);
    const [wanted, present] = [await tree.readText(path), onDiskNow].map((text = '') => installer.declared(path, text));
    if (wanted !== present) differing.push(path);
  }
  if (differing.length === 0) return undefined;
  return `The dependencies in ${nameSome(differing.map(displayPath))} differ from the checkout's.`;
}

/** The checkout's manifest may be as new as the tree's, with nothing installed for it yet. */
async function whatIsMissing(ws: Workspace, tree: FrozenTree, folder: RepoPath, installer: Installer) {
  const missing = (await installer.missing?.(ws.root, tree, folder)) ?? [];
  return missing.length > 0 ? `The checkout has not installed ${nameSome(missing.map(displayPath))}.` : undefined;
}
