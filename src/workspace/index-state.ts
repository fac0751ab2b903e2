import { namesIn, statOf } from '../base/files.ts';
import { checkoutGit } from '../git/checkout.ts';
import { filteredIds } from '../git/history.ts';
import { parseRawDiff } from '../git/raw-diff.ts';
import { splitFields } from '../git/run.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import { nameSome } from '../record/text.ts';
import { speller } from './spelling.ts';

/** Of these entries, those whose file on disk has other content, or is there when it should not be. */
async function unlikeDisk(root: string, entries: { path: RepoPath; oid: string | undefined }[]): Promise<RepoPath[]> {
  const files = entries.filter(({ path, oid }) => oid && statOf(root, path)?.isFile());
  const ids = await filteredIds(
    root,
    files.map(({ path }) => path),
  );
  const same = new Set(files.filter(({ oid }, at) => oid === ids[at]));
  const spell = speller((folder) => namesIn(root, folder));
  const isThere = (path: RepoPath) => statOf(root, path) && spell(path) === path;
  return entries.filter((entry) => (entry.oid ? !same.has(entry) : isThere(entry.path))).map(({ path }) => path);
}

async function stagedOtherwise(root: string, head: string): Promise<RepoPath[]> {
  const args = [
    'diff-index',
    '--cached',
    '-z',
    '--raw',
    '--no-renames',
    '--ita-invisible-in-index',
    '--diff-filter=u',
    head,
    '--',
  ];
  const staged = parseRawDiff(await checkoutGit(root, args)).filter(({ before, after }) =>
    (after ?? before)?.mode.startsWith('100'),
  );
  return unlikeDisk(
    root,
    staged.map(({ path, after }) => ({ path, oid: after?.oid })),
  );
}

/** A lower-case tag is "assume unchanged", and S is "skip worktree". A sparse checkout lacks such files altogether. */
async function overlooked(root: string): Promise<RepoPath[]> {
  const rows = splitFields(await checkoutGit(root, ['ls-files', '-z', '-v', '--stage']));
  const marked = rows.flatMap((row) => {
    const [, oid, path] = /^[a-zS] 100\d+ (\w+) 0\t(.*)$/s.exec(row) ?? [];
    return path !== undefined && statOf(root, path) ? { path, oid } : [];
  });
  return unlikeDisk(root, marked);
}

/** Where git's own idea of the work differs from the files that a review reads, a sentence each. */
export async function indexNotices(root: string, head: string | undefined): Promise<string[]> {
  const [staged, hidden] = await Promise.all([head === undefined ? [] : stagedOtherwise(root, head), overlooked(root)]);
  const names = (paths: RepoPath[]) => nameSome(paths.map(displayPath), 5);
  return [
    staged.length > 0 &&
      `The staged version of ${names(staged)} is not the one on disk. This review is of the files on disk, and a commit now would hold other bytes.`,
    hidden.length > 0 &&
      `Git is told to overlook your edits to ${names(hidden)}. They are on both sides of this review, so no lens read them, and a commit would lack them.`,
  ].filter((notice) => notice !== false);
}
