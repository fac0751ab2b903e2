import * as z from 'zod';
import { childOf, parentsOf } from '../../../base/files.ts';
import { remembered } from '../../../base/remembered.ts';
import type { RepoPath } from '../../../record/path.ts';
import type { FrozenTree } from '../../../record/tree.ts';
import type { Project } from '../../environment.ts';
import { projectsOf } from '../../projects.ts';

const Texts = z.record(z.string(), z.string()).catch({});
const PackageJson = z.looseObject({
  name: z.string().optional().catch(undefined),
  packageManager: z.string().optional().catch(undefined),
  scripts: Texts,
  dependencies: Texts,
  devDependencies: Texts,
  optionalDependencies: Texts,
  peerDependencies: Texts,
});
export type PackageJson = z.infer<typeof PackageJson>;

export function parsePackage(text = ''): PackageJson | undefined {
  try {
    return PackageJson.parse(JSON.parse(text.trimStart()));
  } catch {
    return undefined;
  }
}

export async function packageIn(tree: FrozenTree, folder: RepoPath): Promise<PackageJson | undefined> {
  return parsePackage(await tree.readText(childOf(folder, 'package.json')));
}

export function requirementsOf(manifest: PackageJson): Record<string, string> {
  const { dependencies, devDependencies, optionalDependencies, peerDependencies } = manifest;
  return { ...peerDependencies, ...optionalDependencies, ...devDependencies, ...dependencies };
}

const known = new WeakMap<FrozenTree, Promise<Map<RepoPath, PackageJson>>>();

/** The tree's packages by folder, outer ones first. */
export function packagesOf({ tree, manifests }: Project): Promise<Map<RepoPath, PackageJson>> {
  return remembered(known, tree, async () => {
    const folders = projectsOf(/(^|\/)package\.json$/, manifests);
    const read = await Promise.all(folders.map((folder) => packageIn(tree, folder)));
    return new Map(folders.flatMap((folder, at) => (read[at] ? [[folder, read[at]] as const] : [])));
  });
}

const LOCKFILES = { pnpm: /^pnpm-/, yarn: /^yarn\.lock$/, bun: /^bun\.lockb?$/ };

/** The program that runs a package's scripts. */
export async function managerOf(folder: RepoPath, project: Project): Promise<string> {
  const packages = await packagesOf(project);
  for (const at of [folder, ...parentsOf(folder).toReversed(), '']) {
    const stated = /^(npm|pnpm|yarn|bun)@/.exec(packages.get(at)?.packageManager ?? '')?.[1];
    const beside = project.manifests.flatMap((path) =>
      path.startsWith(childOf(at, '')) ? path.slice(childOf(at, '').length) : [],
    );
    const locked = Object.entries(LOCKFILES).find(([, name]) => beside.some((one) => name.test(one)))?.[0];
    if (stated ?? locked) return (stated ?? locked)!;
  }
  return 'npm';
}
