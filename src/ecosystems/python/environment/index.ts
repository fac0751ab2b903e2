import { join } from 'node:path';
import { childOf, namesIn, parentOf, statOf } from '../../../base/files.ts';
import type { RepoPath } from '../../../record/path.ts';
import type { Environment, Project, Role } from '../../environment.ts';
import { captures, isBeside, isProse, ownerOf, projectsOf } from '../../projects.ts';
import { activate, COMPILED, COMPILED_SOURCE } from './activate.ts';
import { installer } from './installer.ts';
import { environmentsIn, MANIFEST, outsideEnvironment, packageFolders } from './virtualenv.ts';

const UNNEEDED =
  /(^|\/)(__pycache__|\.(\w+_cache|hypothesis|coverage(\..*)?|benchmarks|eggs|tox|nox)|htmlcov)$|\.(py[co]|whl)$/;
const METADATA = /\.egg-info$|(^|\/)(_*version_*\.py|(uv|poetry|pdm|Pipfile)\.lock|\.python-version)$/;

async function compiledModule(path: RepoPath, project: Project): Promise<Role> {
  const stale = (await project.differing()).some((file) => COMPILED_SOURCE.test(file));
  const folder = ownerOf(path, projectsOf(/(^|\/)setup\.py$/, project.manifests));
  const isInput = (file: RepoPath) => !isProse(file) && !project.isTest(file);
  const build =
    folder === undefined ? undefined : { folder, command: 'python3 setup.py build_ext --inplace', order: 0, isInput };
  return { kind: 'output', stale, build };
}

export const environment: Environment = {
  manifest: MANIFEST,
  packageFolders: ['.venv', 'venv', 'env'],
  stamp: (source) => [
    packageFolders(source).map((folder) => namesIn(source, folder).filter((name) => name !== '__pycache__')),
    statOf(source, 'conda-meta/history')?.ctimeMs,
  ],
  async recognise(path, project) {
    const { root, manifests } = project;
    if (environmentsIn(join(root, path)).length > 0) return { kind: 'packages' };
    if (UNNEEDED.test(path)) return { kind: 'unneeded' };
    if (METADATA.test(path)) return { kind: 'metadata' };
    // Packaging leaves a copy of every module there.
    const isPackaging =
      isBeside(path, ['build', 'dist'], MANIFEST, manifests) &&
      namesIn(root, path).every((name) => /^(lib|bdist|temp|scripts)\b|\.(whl|tar\.gz|egg)$|^\.gitignore$/.test(name));
    if (isPackaging) return { kind: 'unneeded' };
    if (path.endsWith('.mo')) return { kind: 'generated' };
    const isModule =
      COMPILED.test(path) &&
      (/\.(cpython|abi3|pypy|cp\d)/.test(path) || (await project.has(childOf(parentOf(path), '__init__.py'))));
    return isModule ? compiledModule(path, project) : undefined;
  },
  localDependencies: (text) => captures(text, /(?:\bpath\s*=\s*["']|^\s*(?:-e\s+)?(?=\.\.\/)|file:\/\/)([^\s"'[#]+)/gm),
  outside: (root, manifests) => outsideEnvironment(root, projectsOf(MANIFEST, manifests)),
  activate,
  installer,
};
