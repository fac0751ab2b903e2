import { prettifyError, ZodError } from 'zod';
import { messageOf } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import { shorten } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { anyOf, ECOSYSTEMS } from '../ecosystems.ts';
import type { FileFormat, Registry } from './registry.ts';

export interface Format<Content> extends Pick<FileFormat<Content>, 'load'> {
  /** The id of its registry. */
  ecosystem: string;
  path: RegExp;
}

export const REGISTRIES: readonly Registry[] = ECOSYSTEMS.flatMap(({ registry }) => registry ?? []);

export const registryOf = (ecosystem: string) => REGISTRIES.find(({ id }) => id === ecosystem)!;

function formatsOf<Content>(pick: (registry: Registry) => FileFormat<Content>[]): Format<Content>[] {
  return REGISTRIES.flatMap((registry) =>
    pick(registry).map(({ name, load }) => ({
      ecosystem: registry.id,
      path: new RegExp(`(?:^|/)(?:${name.source})$`),
      load,
    })),
  );
}

const MANIFESTS = formatsOf(({ manifests }) => manifests);
const LOCKFILES = formatsOf(({ lockfiles }) => lockfiles);

/** A requirements file is a manifest and a lockfile at once. */
export const isRequirements = (path: RepoPath) =>
  manifestFormat(path) !== undefined && lockfileFormat(path) !== undefined;

/** Files that name dependencies in a format that has no reader. */
export const UNREAD_FORMAT = new RegExp(
  `(^|/)(${anyOf(({ unreadManifests }) => unreadManifests).source}|packages\\.lock\\.json)$`,
);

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
