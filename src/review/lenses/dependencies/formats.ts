import { prettifyError, ZodError } from 'zod';
import { messageOf } from '../../../record/failure.ts';
import type { RepoPath } from '../../../record/path.ts';
import { shorten } from '../../../record/text.ts';
import type { FrozenTree } from '../../../record/tree.ts';
import type { Ecosystem, Lockfile, Manifest } from './package.ts';

/** A reader is loaded on first use, so a change without manifests pays for no parser. */
export interface Format<Content> {
  ecosystem: Ecosystem;
  path: RegExp;
  load(): Promise<{ read: (text: string) => Content }>;
}

function format<Content>(ecosystem: Ecosystem, path: RegExp, load: Format<Content>['load']): Format<Content> {
  return { ecosystem, path: new RegExp(`(?:^|/)(?:${path.source})$`), load };
}

const REQUIREMENTS = /(?:[\w.]+[-_])*(?:requirements|constraints)(?:[-_.][\w.-]*|\/[^/]+)?\.(?:txt|in)/;

const MANIFESTS: Format<Manifest>[] = [
  format('npm', /package\.json/, () => import('./manifests/package-json.ts')),
  format('pypi', /pyproject\.toml|Pipfile/, () => import('./manifests/pyproject.ts')),
  format('pypi', /setup\.(?:py|cfg)/, () => import('./manifests/setuptools.ts')),
  format('pypi', REQUIREMENTS, () => import('./manifests/requirements.ts')),
  format('go', /go\.mod/, () => import('./manifests/go-mod.ts')),
  format('cargo', /Cargo\.toml/, () => import('./manifests/cargo-toml.ts')),
];

const LOCKFILES: Format<Lockfile>[] = [
  format('npm', /package-lock\.json|npm-shrinkwrap\.json/, () => import('./lockfiles/npm.ts')),
  format('npm', /pnpm-lock\.yaml/, () => import('./lockfiles/pnpm.ts')),
  format('npm', /yarn\.lock/, () => import('./lockfiles/yarn.ts')),
  format('pypi', /uv\.lock/, () => import('./lockfiles/uv.ts')),
  format('pypi', /poetry\.lock/, () => import('./lockfiles/poetry.ts')),
  format('pypi', REQUIREMENTS, () => import('./lockfiles/pip.ts')),
  format('go', /go\.sum/, () => import('./lockfiles/go-sum.ts')),
  format('cargo', /Cargo\.lock/, () => import('./lockfiles/cargo.ts')),
];

/** A requirements file is a manifest and a lockfile at once. */
export const isRequirements = (path: RepoPath) =>
  manifestFormat(path) !== undefined && lockfileFormat(path) !== undefined;

/** Files that name dependencies in a format that has no reader. */
export const UNREAD_FORMAT =
  /(^|\/)(pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml|Gemfile(\.lock)?|composer\.(json|lock)|bun\.lockb?|deno\.lock|Pipfile\.lock|pdm\.lock|pylock\.toml|pnpm-workspace\.yaml|environment\.ya?ml|packages\.lock\.json)$/;

/** A copy of another package. Its manifest is not this project's. */
export const VENDORED = /(^|\/)(node_modules|vendor|site-packages)\//;

function formatOf<Content>(formats: Format<Content>[], path: RepoPath): Format<Content> | undefined {
  const tail = path.split('/').slice(-2).join('/');
  const found = formats.find((candidate) => candidate.path.test(tail));
  return found && !VENDORED.test(path) ? found : undefined;
}

export const manifestFormat = (path: RepoPath) => formatOf(MANIFESTS, path);
export const lockfileFormat = (path: RepoPath) => formatOf(LOCKFILES, path);

type Reading<Content> = { content: Content; text: string } | { problem: string };

/** Undefined when the tree has no such file. */
export async function readFormat<Content>(
  tree: FrozenTree,
  path: RepoPath,
  reader: Format<Content>,
): Promise<Reading<Content> | undefined> {
  const text = (await tree.readText(path))?.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  if (text === undefined) return (await tree.read(path)) && { problem: 'it is not text' };
  if (/^<{7} /m.test(text)) return { problem: 'it has merge conflict markers' };
  const { read } = await reader.load();
  try {
    return { content: read(text), text };
  } catch (error) {
    const cause = error instanceof ZodError ? prettifyError(error).replace(/\n +→/, '') : messageOf(error);
    // The TOML parser keeps the line apart from its message.
    const where = error instanceof Error && 'line' in error ? ` on line ${String(error.line)}` : '';
    return { problem: `it cannot be parsed${where}: ${shorten(cause.split('\n')[0]!.replace(/^✖ /, ''), 160)}` };
  }
}
