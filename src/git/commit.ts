import { join } from 'node:path';
import { Failure, messageOf } from '../record/failure.ts';
import type { RepoPath } from '../record/path.ts';
import { askGit, checkoutGit } from './checkout.ts';
import { findCommit, PLAIN_INDEX } from './history.ts';
import { indexRows, type Entry } from './raw-diff.ts';
import { splitFields } from './run.ts';
import type { Store } from './store.ts';
import type { TreeEdits } from './tree-objects.ts';

export async function checkNewBranch(root: string, name: string): Promise<void> {
  const legal = await askGit(root, ['check-ref-format', '--branch', name]).catch(() => '');
  if (legal.trim() !== name || name === '') {
    throw new Failure('usage', 'bad-branch', `"${name}" is not a legal branch name. Choose one such as fix/rounding.`);
  }
  const current = (await checkoutGit(root, ['symbolic-ref', '-q', 'HEAD'], { accepts: (status) => status === 1 }))
    .toString()
    .trim();
  if (current === `refs/heads/${name}` || (await findCommit(root, `refs/heads/${name}`))) {
    throw new Failure('refused', 'branch-exists', `The branch ${name} already exists. Choose another name.`);
  }
}

/** The files, links and submodules of a commit. */
export async function committedEntries(root: string, commit: string): Promise<Map<RepoPath, Entry>> {
  const rows = splitFields(await checkoutGit(root, ['ls-tree', '-r', '-z', commit]));
  return new Map(
    rows.map((row) => {
      const tab = row.indexOf('\t');
      const [mode, , oid] = row.slice(0, tab).split(' ');
      return [row.slice(tab + 1), { mode: mode!, oid: oid! }];
    }),
  );
}

/** Makes a commit of `parent` with `edits`, and a branch at it. HEAD, the index and the working tree are not involved. */
export function commitToBranch(
  store: Store,
  parent: string | undefined,
  edits: TreeEdits,
  branch: { name: string; message: string },
): Promise<string> {
  const { root } = store.checkout;
  return store.withTemporaryFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    const git = async (args: string[], input?: Buffer | string) =>
      (await checkoutGit(root, [...PLAIN_INDEX, ...args], { env, input })).toString().trim();
    await git(['read-tree', parent ?? '--empty']);
    await git(['update-index', '-z', '--index-info'], indexRows(edits, store.noOid));
    const tree = await git(['write-tree']);
    const commit = await git(
      ['commit-tree', tree, ...(parent ? ['-p', parent] : [])],
      `${branch.message.trim()}\n`,
    ).catch((error: unknown) => {
      if (!/user\.email|ident name/.test(messageOf(error))) throw error;
      throw new Failure(
        'usage',
        'no-identity',
        'git does not know who you are. Set user.name and user.email with "git config".',
      );
    });
    await git(['update-ref', '-m', 'countersign: accept', `refs/heads/${branch.name}`, commit, store.noOid]);
    return commit;
  });
}
