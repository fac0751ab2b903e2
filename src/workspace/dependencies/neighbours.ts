/** Projects beside the checkout from which it takes dependencies. */
import { readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { childOf, namesIn, pathUnder, statOf } from '../../base/files.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { hiddenByDefault } from '../../policy/built-in-paths.ts';
import type { RepoPath } from '../../record/path.ts';
import { type Place, seenPath } from '../../sandbox/place.ts';
import { isFolder } from '../../sandbox/shell.ts';
import type { Slot } from '../pool/slot.ts';
import type { Workspace } from '../workspace.ts';
import { MANIFEST } from './manifests.ts';

const MOST_NEIGHBOURS = 50;
const SEARCHED_DEPTH = 4;
const NOT_SEARCHED = /^(node_modules|target|\.?venv|site-packages)$/;

/** Manifests are read from the checkout and never from a tree, so an agent cannot ask for the user's folders. */
export function findNeighbours(ws: Workspace, manifests: RepoPath[]): string[] {
  const found = new Set<string>();
  const files = manifests.map((path) => join(ws.root, path));
  for (const file of files) {
    for (const { environment } of ECOSYSTEMS.filter((one) => one.environment.manifest.test(basename(file)))) {
      if (!environment.localDependencies || /lock/.test(basename(file)) || !statOf(file, '')?.isFile()) continue;
      for (const spelled of environment.localDependencies(readFileSync(file, 'utf8'))) {
        const folder = resolve(dirname(file), spelled);
        if (found.has(folder) || found.size >= MOST_NEIGHBOURS || !mayOpen(ws, folder)) continue;
        const own = namesIn(folder).filter((name) => environment.manifest.test(name));
        if (own.length === 0) continue;
        found.add(folder);
        files.push(...own.map((name) => join(folder, name)));
      }
    }
  }
  return [...found];
}

function mayOpen({ root, home }: Workspace, folder: string): boolean {
  if (!isFolder(folder)) return false;
  const real = realpathSync(folder);
  const isApart = (other: string) => pathUnder(real, other) === undefined && pathUnder(other, real) === undefined;
  return isApart(root) && isApart(home) && pathUnder(real, homedir()) === undefined;
}

/** A member of a workspace takes settings and packages from the workspace's root. */
function withWorkspace(ws: Workspace, folder: string): string[] {
  for (let at = dirname(folder); mayOpen(ws, at) && !statOf(folder, '.git'); at = dirname(at)) {
    if (statOf(at, '.git')) return namesIn(at).some((name) => MANIFEST.test(name)) ? [at] : [folder];
  }
  return [folder];
}

function secretsIn(root: string, folder: RepoPath = '', depth = SEARCHED_DEPTH): string[] {
  return namesIn(root, folder, ['EACCES']).flatMap((name) => {
    const path = childOf(folder, name);
    const stats = statOf(root, path);
    if (!stats || stats.isSymbolicLink()) return [];
    if (name === '.git' || (stats.isFile() && hiddenByDefault(path))) return join(root, path);
    return stats.isDirectory() && depth > 0 && !NOT_SEARCHED.test(name) ? secretsIn(root, path, depth - 1) : [];
  });
}

/** Shows the folders for reading, without their history, env files and keys. Gives back why one cannot be reached. */
export function openNeighbours(ws: Workspace, slot: Slot, place: Place, folders: string[]): string[] {
  const opened = [...new Set(folders.filter((one) => mayOpen(ws, one)).flatMap((one) => withWorkspace(ws, one)))];
  place.readable.push(...opened);
  place.hidden = opened.flatMap((folder) => secretsIn(realpathSync(folder)));
  if (seenPath(place) === ws.root) return [];
  // With no mounts, `../name` leads into the scratch's own folder.
  return opened.flatMap((folder) => {
    const name = pathUnder(dirname(ws.root), folder)?.split('/')[0];
    if (name === undefined) return `${folder} is not beside the checkout, so a relative path to it leads nowhere here.`;
    if (!statOf(slot.folder, name)) symlinkSync(join(dirname(ws.root), name), join(slot.folder, name), 'junction');
    return statOf(slot.folder, name)?.isSymbolicLink() ? [] : `The folder ../${name} cannot be put beside the scratch.`;
  });
}
