import type { RepoPath } from '../../record/path.ts';
import { parentOf } from '../../base/files.ts';

/** For each ecosystem: the files that declare a project, and the ignored folders beside them that hold its packages. */
export const ECOSYSTEMS = {
  node: {
    manifest: /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock)$/,
    folders: ['node_modules'],
  },
  python: {
    manifest: /(^|\/)(pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|(uv|poetry)\.lock|environment\.ya?ml)$/,
    folders: ['.venv', 'venv', 'env'],
  },
  php: { manifest: /(^|\/)composer\.json$/, folders: ['vendor'] },
  ruby: { manifest: /(^|\/)Gemfile$/, folders: ['vendor/bundle'] },
};
export type Ecosystem = keyof typeof ECOSYSTEMS;

export const MANIFEST = new RegExp(
  Object.values(ECOSYSTEMS)
    .map(({ manifest }) => manifest.source)
    .join('|'),
);

/** The folders that hold a manifest of the ecosystem, outer ones first. */
export function projectsOf(ecosystem: Ecosystem, manifests: RepoPath[]): RepoPath[] {
  const own = manifests.filter(
    (path) => ECOSYSTEMS[ecosystem].manifest.test(path) && !/(^|\/)node_modules\//.test(path),
  );
  return [...new Set(own.map(parentOf))].sort();
}
