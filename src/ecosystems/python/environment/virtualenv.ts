import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { RepoPath } from '../../../record/path.ts';
import { namesIn, pathUnder } from '../../../base/files.ts';
import { isWindows, platform } from '../../../base/platform.ts';

export const MANIFEST =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|(uv|poetry)\.lock|environment\.ya?ml)$/;

export const PROGRAMS = isWindows() ? 'Scripts' : 'bin';

export function isEnvironment(folder: string): boolean {
  return existsSync(join(folder, 'pyvenv.cfg')) || isConda(folder);
}

/** The folder itself, as an empty path, or the environments that tox and its kin keep directly in it. */
export function environmentsIn(folder: string): RepoPath[] {
  if (isEnvironment(folder)) return [''];
  const holdsSeveral = /^\.(tox|nox|hatch|venvs)$/.test(basename(folder));
  return holdsSeveral ? namesIn(folder).filter((name) => isEnvironment(join(folder, name))) : [];
}

export function isConda(folder: string): boolean {
  return existsSync(join(folder, 'conda-meta'));
}

/** Relative to the environment. */
export function packageFolders(environment: string): RepoPath[] {
  if (isWindows()) return ['Lib/site-packages'];
  const versions = namesIn(environment, 'lib').filter((name) => /^(python|pypy)\d/.test(name));
  return versions.map((name) => `lib/${name}/site-packages`);
}

/** The files by which an editable install leads Python to the source. */
export function editableFiles(environment: string): RepoPath[] {
  return packageFolders(environment).flatMap((folder) =>
    namesIn(environment, folder)
      .filter((name) => /\.(pth|egg-link)$|^_+editable.*\.py$/.test(name))
      .map((name) => `${folder}/${name}`),
  );
}

/** The folders of the checkout that an environment imports from, and the packages that no search path can stand in for. */
export function editableSources(environment: string, root: string): { folders: RepoPath[]; unmapped: string[] } {
  const folders = new Set<RepoPath>();
  const unmapped = new Set<string>();
  for (const file of editableFiles(environment)) {
    const text = textOf(join(environment, file));
    const plain = file.endsWith('.py') ? [] : text.split(/\r?\n/).filter((line) => isAbsolute(line));
    for (const line of plain) {
      const folder = pathUnder(root, line);
      if (folder !== undefined) folders.add(folder);
    }
    for (const [, name, spelled] of text.matchAll(/['"]([\w.]+)['"][:,] ?['"]([^'"\n]+)['"]/g)) {
      const source = spelled!.replaceAll('\\\\', '\\').replace(/([\\/]__init__)?\.py$/, '');
      if (!isAbsolute(source) || pathUnder(root, source) === undefined) continue;
      const folder = basename(source) === name ? pathUnder(root, dirname(source)) : undefined;
      if (folder === undefined) unmapped.add(name!);
      else folders.add(folder);
    }
  }
  return { folders: [...folders], unmapped: [...unmapped] };
}

/** The project's environment outside the checkout, found the way its tool would, without running the tool. */
export function outsideEnvironment(root: string, projects: RepoPath[]): string | undefined {
  const { VIRTUAL_ENV, UV_PROJECT_ENVIRONMENT, CONDA_PREFIX } = process.env;
  const folders = projects.map((project) => join(root, project));
  const candidates = [
    ...folders.flatMap((folder) => [
      join(folder, '.venv'),
      UV_PROJECT_ENVIRONMENT && resolve(folder, UV_PROJECT_ENVIRONMENT),
      poetryEnvironment(folder),
      condaEnvironment(folder),
    ]),
    ...(folders.length > 0 ? [VIRTUAL_ENV, CONDA_PREFIX] : []),
  ];
  return candidates
    .flatMap((folder) => (folder && isEnvironment(folder) ? realpathSync(folder) : []))
    .find((folder) => pathUnder(root, folder) === undefined);
}

/** Poetry names an environment after the project, a hash of its folder, and the Python version. */
function poetryEnvironment(project: string): string | undefined {
  const { POETRY_VIRTUALENVS_PATH, POETRY_CACHE_DIR } = process.env;
  const usualCache = join(platform().userCaches(), 'pypoetry', isWindows() ? 'Cache' : '');
  const all = POETRY_VIRTUALENVS_PATH || join(POETRY_CACHE_DIR || usualCache, 'virtualenvs');
  const hash = createHash('sha256')
    .update(isWindows() ? project.toLowerCase() : project)
    .digest('base64url')
    .slice(0, 8);
  const names = namesIn(all).filter((name) => name.includes(`-${hash}-py`));
  const section = textOf(join(all, 'envs.toml')).split(`-${hash}]`)[1] ?? '';
  const version = /minor = "(.+?)"/.exec(section)?.[1];
  const newest = names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).at(-1);
  const name = names.find((each) => each.endsWith(`-py${version}`)) ?? newest;
  return name && join(all, name);
}

function condaEnvironment(project: string): string | undefined {
  const declared = textOf(join(project, 'environment.yml')) || textOf(join(project, 'environment.yaml'));
  const name = /^name:\s*['"]?([^\s'"#]+)/m.exec(declared)?.[1];
  if (name === undefined) return undefined;
  const known = textOf(join(homedir(), '.conda', 'environments.txt')).split(/\r?\n/);
  return known.find((folder) => basename(folder) === name && isConda(folder));
}

export function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
