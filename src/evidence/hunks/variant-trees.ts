import { applyEdits, type Edit } from '../../ecosystems/syntax/code.ts';
import { testPartOf } from '../../ecosystems/test-parts.ts';
import { editTree, type TreeEdits } from '../../git/tree-objects.ts';
import type { TreeId } from '../../record/change.ts';
import { Failure } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import { subsetTree } from '../../workspace/subset.ts';
import { rewrite } from '../../workspace/text-edit.ts';
import { fileFinder, frozenTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { ParsableChange } from '../parsed-files.ts';
import type { ChangedHunk } from './changed-code.ts';

/** Edits of files of the result. */
export type FileEdits = Map<RepoPath, Edit[]>;

/** Makes trees that differ a little from the result. */
export class VariantTrees {
  private readonly workspace: Workspace;
  private readonly change: ParsableChange;
  private readonly sources: RepoPath[];
  private made = 0;

  /** `sources` are all the source files that a variant may alter. */
  constructor(workspace: Workspace, change: ParsableChange, sources: RepoPath[]) {
    this.workspace = workspace;
    this.change = change;
    this.sources = sources;
  }

  edited(edits: FileEdits): Promise<TreeId> {
    return this.finish(this.change.trees.result.id, (path, text) => applyEdits(text, edits.get(path) ?? []));
  }

  /** The tests inside a source file stay. Undefined if the other hunks make no tree by themselves. */
  async without(hunks: ChangedHunk[]): Promise<TreeId | undefined> {
    const { diffs, trees } = this.change;
    const kept = diffs
      .flatMap((diff) => diff.hunks.map(({ id }) => id))
      .filter((id) => !hunks.some((one) => one.id === id));
    const whole = { baseTree: trees.base.id, resultTree: trees.result.id, files: diffs };
    const tree = await subsetTree(this.workspace, whole, kept).catch((error: unknown) => {
      if (error instanceof Failure && error.code === 'incomplete-subset') return undefined;
      throw error;
    });
    return (
      tree &&
      this.finish(tree, async (path, text) => {
        const [part, result] = [testPartOf(path), (await trees.result.readText(path)) ?? text];
        return part?.holds === 'tests' && part.of(text) !== part.of(result) ? part.replace(text, result) : text;
      })
    );
  }

  /**
   * Variants share their build output, and builders tell a stale file by its time and size. So each variant ends every
   * source in a number of line breaks of its own, which no earlier build has seen.
   */
  private async finish(id: TreeId, edit: (path: RepoPath, text: string) => string | Promise<string>): Promise<TreeId> {
    const { workspace } = this;
    const [tree, find] = [frozenTree(workspace, id), fileFinder(workspace, id)];
    const ending = '\n'.repeat(++this.made);
    const entries: TreeEdits = new Map();
    for (const path of this.sources) {
      const [entry, text] = [await find(path), await tree.readText(path)];
      if (!entry || text === undefined) continue;
      const bytes = rewrite(await tree.read(path), (await edit(path, text)) + ending);
      entries.set(path, { mode: entry.mode, oid: await workspace.store.write('blob', bytes) });
    }
    return editTree(workspace.store, id, entries);
  }
}
