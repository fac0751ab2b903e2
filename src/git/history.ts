import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../record/failure.ts';
import { pathToBytes, type RepoPath } from '../record/path.ts';
import { askGit, checkoutGit } from './checkout.ts';
import { indexRows, parseRawDiff, type Entry, type EntryChange } from './raw-diff.ts';
import type { Store } from './store.ts';

/** A temporary index must be one plain file, or git writes its other half into the user's repository. */
export const PLAIN_INDEX = ['core.splitIndex', 'core.sparseCheckout', 'index.sparse'].flatMap((key) => [
  '-c',
  `${key}=false`,
]);

/** Undefined when there is no such commit, as for HEAD before the first one. */
export async function findCommit(root: string, revision: string): Promise<string | undefined> {
  if (revision.startsWith('-')) return undefined;
  return (await askGit(root, ['rev-parse', '--verify', `${revision}^{commit}`]).catch(() => undefined))?.trim();
}

export async function mergeBase(root: string, one: string, other: string): Promise<string> {
  const base = (await askGit(root, ['merge-base', one, other])).trim();
  if (base) return base;
  const message = `${one.slice(0, 12)} and ${other.slice(0, 12)} have no common ancestor here.`;
  throw new Failure('usage', 'no-merge-base', `${message} ${(await shallowAdvice(root)) ?? 'Choose another base.'}`);
}

/** What to do about a commit that is missing, if that is because the clone is shallow. */
export async function shallowAdvice(root: string): Promise<string | undefined> {
  if ((await askGit(root, ['rev-parse', '--is-shallow-repository'])).trim() !== 'true') return undefined;
  return 'This is a shallow clone. Fetch the base branch with "git fetch --unshallow origin BRANCH:refs/remotes/origin/BRANCH", or in GitHub Actions give actions/checkout "fetch-depth: 0".';
}

/**
 * What differs between two commits, or from a commit to the working tree. An undefined commit is empty.
 * A working file that git has not hashed has an id of zeros, and may only have been touched.
 */
export async function changesSince(
  root: string,
  from: string | undefined,
  to: { commit: string | undefined } | 'working-tree',
): Promise<EntryChange[]> {
  const orEmpty = async (commit: string | undefined) =>
    commit ?? (await checkoutGit(root, ['hash-object', '-t', 'tree', '--stdin'])).toString().trim();
  const options = ['-z', '--raw', '--no-renames', '--ignore-submodules=dirty', await orEmpty(from)];
  const args =
    to === 'working-tree' ? ['diff-index', ...options] : ['diff-tree', '-r', ...options, await orEmpty(to.commit)];
  return parseRawDiff(await checkoutGit(root, [...args, '--']));
}

/** The ids that `git add` would give these regular files of the checkout. */
export async function filteredIds(root: string, paths: RepoPath[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const input = paths.map((path) => `${quoted(path)}\n`).join('');
  return (await checkoutGit(root, ['hash-object', '--stdin-paths'], { input })).toString().trim().split('\n');
}

/** The id that `git add` would give these bytes at `path`. Arguments are UTF-8, so only such names match attributes. */
export async function filteredId(
  root: string,
  path: RepoPath,
  bytes: Uint8Array,
  { raw = false, write = false } = {},
): Promise<string> {
  const args = [
    '-c',
    'core.safecrlf=false',
    'hash-object',
    ...(write ? ['-w'] : []),
    raw ? '--no-filters' : `--path=${path}`,
    '--stdin',
  ];
  return (await checkoutGit(root, args, { input: bytes })).toString().trim();
}

function quoted(path: RepoPath): string {
  return `"${Array.from(pathToBytes(path), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}"`;
}

/** Checks committed files out into a temporary folder, through the user's filters and line-ending rules. */
export function withCheckedOut<T>(
  store: Store,
  root: string,
  entries: Map<RepoPath, Entry>,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  return store.withTemporaryFolder(async (temporary) => {
    const folder = join(temporary, 'files');
    await mkdir(folder);
    if (entries.size > 0) {
      const env = { GIT_INDEX_FILE: join(temporary, 'index') };
      const input = indexRows(entries, store.noOid);
      await checkoutGit(root, [...PLAIN_INDEX, 'update-index', '-z', '--index-info'], { env, input });
      await checkoutGit(root, [...PLAIN_INDEX, 'checkout-index', '-a', `--prefix=${folder}/`], { env });
    }
    return work(folder);
  });
}

/** A branch or a stash that has changed one of the paths since a time, by commits that HEAD lacks. */
export async function whereElseChanged(root: string, paths: RepoPath[], since: string): Promise<string | undefined> {
  const stashes = await askGit(root, ['rev-list', '--walk-reflogs', 'refs/stash', '--']).catch(() => '');
  const head = await findCommit(root, 'HEAD');
  const input = [...stashes.split('\n').filter(Boolean), ...(head ? [`^${head}`] : []), '--', ...paths, ''].join('\n');
  // Commits are dated in whole seconds.
  const options = ['-1', '--branches', `--max-age=${Math.floor(Date.parse(since) / 1000)}`, '--stdin'];
  const commit = (await checkoutGit(root, ['--literal-pathspecs', 'rev-list', ...options], { input }))
    .toString()
    .trim();
  if (!commit) return undefined;
  const format = '--format=%(refname:short)';
  const branch = await askGit(root, ['for-each-ref', '--count=1', format, `--contains=${commit}`, 'refs/heads']);
  return branch.trim() ? `the branch ${branch.trim()}` : 'a stash';
}
