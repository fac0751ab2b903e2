/** What an environment holds of the repository's own projects, and of projects beside it. */
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { childOf, namesIn, parentsOf, pathUnder, statOf } from '../../../base/files.ts';
import type { RepoPath } from '../../../record/path.ts';
import type { Project } from '../../environment.ts';
import { captures, projectsOf } from '../../projects.ts';
import { MANIFEST, packageFolders, textOf } from './virtualenv.ts';

export interface Distribution {
  name: string;
  /** Its `site-packages`, relative to the environment. */
  packages: RepoPath;
  /** The file or folder of this machine that it was installed from. */
  from: string | undefined;
  editable: boolean;
  /** Relative to `packages`. */
  files(): string[];
}

const canonical = (name: string) => name.toLowerCase().replace(/[-_.]+/g, '_');

export function distributionsIn(environment: string): Distribution[] {
  return packageFolders(environment).flatMap((packages) =>
    namesIn(environment, packages)
      .filter((name) => name.endsWith('.dist-info'))
      .map((info) => {
        const read = (name: string) => textOf(join(environment, packages, info, name));
        const origin = read('direct_url.json');
        const url = /"url":\s*"(file:\/\/\/[^"]+)"/.exec(origin)?.[1];
        return {
          name: canonical(info.split('-')[0]!),
          packages,
          from: url && fileURLToPath(url),
          editable: /"editable":\s*true/.test(origin),
          files: () =>
            captures(read('RECORD'), /^([^,".\n/][^,\n]*),/gm).filter((file) => !file.split('/').includes('..')),
        };
      }),
  );
}

export async function ownNames({ tree, manifests }: Project): Promise<Set<string>> {
  const declaring = manifests.filter((path) => /(^|\/)(pyproject\.toml|setup\.(py|cfg))$/.test(path));
  const texts = await Promise.all(declaring.map(async (path) => (await tree.readText(path)) ?? ''));
  const NAME =
    /(?:^\[(?:project|tool\.poetry|metadata)\](?:\r?\n(?!\[).*)*?\r?\n|\bsetup\([^]*?\b)name\s*=\s*["']?([\w.-]+)/gm;
  return new Set(texts.flatMap((text) => captures(text, NAME)).map(canonical));
}

/** It stands for the repository's code without being it: a plain install, or an editable one of another clone. */
export function isCopy({ name, from, editable }: Distribution, own: Set<string>, root: string): boolean {
  const isFromHere = from !== undefined && pathUnder(root, from) !== undefined;
  return editable
    ? own.has(name) && !isFromHere
    : own.has(name) || (isFromHere && statOf(from, '')?.isDirectory() === true);
}

/** The folders of a project from which its packages are usually imported. */
export function layoutOf(root: string, folder: RepoPath): RepoPath[] {
  return ['src', 'lib', 'python', '']
    .map((name) => posix.join(folder, name).replace(/^\.$/, ''))
    .filter((at) => {
      const names = namesIn(root, at);
      const isPackage = (name: string) => !/^tests?$/.test(name) && statOf(root, childOf(at, `${name}/__init__.py`));
      return (
        !names.includes('__init__.py') &&
        names.some((name) => isPackage(name) || (at.endsWith('src') && name.endsWith('.py')))
      );
    });
}

/** The folder of the tree that holds the sources of an installed copy. */
export async function sourceOf(copy: Distribution, project: Project): Promise<RepoPath | undefined> {
  const projects = projectsOf(MANIFEST, project.manifests);
  if (copy.editable) return projects.flatMap((folder) => layoutOf(project.root, folder))[0];
  const modules = copy.files().filter((file) => file.endsWith('.py'));
  const usual = projects.flatMap((folder) => [childOf(folder, 'src'), folder, childOf(folder, 'lib')]);
  const changed = (await project.differing()).filter((path) => path.endsWith('.py')).flatMap(parentsOf);
  for (const folder of new Set([...usual, ...changed])) {
    const found = await Promise.all(modules.slice(0, 20).map((file) => project.has(childOf(folder, file))));
    if (found.filter(Boolean).length * 2 >= Math.max(1, found.length)) return folder;
  }
  return undefined;
}
