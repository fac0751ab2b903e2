import { constants, copyFile, rm, stat, utimes } from 'node:fs/promises';
import type { TreeId } from '../record/change.ts';
import type { RepoPath } from '../record/path.ts';
import { indexRows, type EntryChange } from './raw-diff.ts';
import { joinFields, splitFields } from './run.ts';
import type { Store } from './store.ts';

/**
 * A folder as the store sees it, through an index of our own. Git is told where everything is, so it never reads a
 * `.git` in the folder, and the index never holds a nested repository.
 */
export class WorkIndex {
  readonly #store: Store;
  readonly #folder: string;
  readonly #file: string;

  constructor(store: Store, folder: string, file: string) {
    this.#store = store;
    this.#folder = folder;
    this.#file = file;
  }

  /** The indexed paths as sorted `-z` output. */
  listing(): Promise<Buffer> {
    return this.#git(['ls-files', '-z']);
  }

  /** Indexed paths that may have changed on disk, or are gone. */
  async touched(): Promise<RepoPath[]> {
    return splitFields(await this.#git(['diff-files', '-z', '--name-only']));
  }

  /** Paths that the index lacks, ignored or not. A folder with nothing indexed is one entry. */
  async strangers(): Promise<RepoPath[]> {
    return splitFields(await this.#git(['ls-files', '-z', '-o', '--directory'])).map((path) => path.replace(/\/$/, ''));
  }

  async forget(paths: RepoPath[]): Promise<void> {
    if (paths.length > 0) await this.#git(['update-index', '--force-remove', '-z', '--stdin'], joinFields(paths));
  }

  /** Stores the files as they are on disk. */
  async add(paths: RepoPath[]): Promise<void> {
    if (paths.length === 0) return;
    await this.#git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], joinFields(paths));
  }

  async writeTree(): Promise<TreeId> {
    return (await this.#git(['write-tree'])).toString().trim();
  }

  /** Makes the indexed files those of `tree`, rewriting only the ones that differ. */
  async checkOut(tree: TreeId): Promise<void> {
    await this.#git(['read-tree', '--reset', '-u', tree]);
  }

  /** Replaces a damaged index with one of `tree`, and leaves the files as they are. */
  async rebuild(tree: TreeId): Promise<void> {
    for (const file of [this.#file, `${this.#file}.lock`]) await rm(file, { recursive: true, force: true });
    await this.#git(['read-tree', tree]);
    await this.refresh();
  }

  /** Takes note of the times of files whose content is unchanged. */
  async refresh(): Promise<void> {
    await this.#git(['update-index', '-q', '--refresh']);
  }

  /** Like `checkOut`, for a caller that knows what differs, and has already deleted the files that are to go. */
  async amend(changes: EntryChange[], touched: RepoPath[]): Promise<void> {
    const rows = indexRows(
      changes.map(({ path, after }) => [path, after]),
      this.#store.noOid,
    );
    if (rows.length > 0) await this.#git(['update-index', '-z', '--index-info'], rows);
    const stale = new Set(touched);
    for (const { path, after } of changes) stale[after ? 'add' : 'delete'](path);
    if (stale.size > 0) await this.#git(['checkout-index', '-f', '-u', '-z', '--stdin'], joinFields([...stale]));
  }

  #git(args: string[], input?: Buffer): Promise<Buffer> {
    const env = { GIT_WORK_TREE: this.#folder, GIT_INDEX_FILE: this.#file };
    return this.#store.git(args, { cwd: this.#folder, env, input });
  }
}

/** Git looks again at files that are as new as the index, so a copy must not seem newer than the original. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const seconds = Math.floor((await stat(from)).mtimeMs / 1000);
  await copyFile(from, to, constants.COPYFILE_FICLONE);
  await utimes(to, seconds, seconds);
}
