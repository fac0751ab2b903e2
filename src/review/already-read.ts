/** A round of chosen hunks holds nothing that the model lenses have not read. They read again only what could now be wrong. */
import { posix } from 'node:path';
import { isTestPath } from '../ecosystems/test-files.ts';
import { treeChanges } from '../git/tree-objects.ts';
import type { RepoPath } from '../record/path.ts';
import { isDerived, workOf } from '../task/rounds.ts';
import { frozenTree } from '../workspace/trees.ts';
import type { ReviewContext } from './context.ts';

/** Their files use one another within a folder, with no import. */
const BY_PACKAGE = /\.(go|java|kt|scala|cs|swift)$/;

/** The name by which another file imports it. */
function importName(path: RepoPath): string {
  const { name, dir } = posix.parse(path);
  return /^(index|__init__|mod)$/.test(name) || BY_PACKAGE.test(path) ? posix.basename(dir) || name : name;
}

/** For each lens, the changed files that it read in the whole work, and that nothing left out can bear on. */
export async function alreadyRead({ change, session, workspace }: ReviewContext): Promise<Map<string, Set<RepoPath>>> {
  const task = await session.ledger.task();
  const work = isDerived(task) ? workOf(task) : undefined;
  if (!work) return new Map();
  const [before, now] = [frozenTree(workspace, work.resultTree), change.trees.result];
  const moved = (await treeChanges(workspace.store, before.id, now.id)).map(({ path }) => path);
  const sources = new Map<RepoPath, string>();
  for (const path of moved.filter((one) => !isTestPath(one)))
    sources.set(path, `${await before.readText(path)}\n${await now.readText(path)}`);

  const untouched = new Set<RepoPath>();
  for (const { path } of change.diffs.filter((diff) => !moved.includes(diff.path))) {
    const text = (await now.readText(path)) ?? '';
    const isLinked = ([other, otherText]: [RepoPath, string]) =>
      text.includes(importName(other)) ||
      otherText.includes(importName(path)) ||
      (BY_PACKAGE.test(path) && posix.dirname(path) === posix.dirname(other));
    if (![...sources].some(isLinked)) untouched.add(path);
  }
  const done = work.lenses.filter(({ usesModel, status }) => usesModel && status === 'done');
  return new Map(done.map(({ id, inspected }) => [id, new Set(inspected.filter((path) => untouched.has(path)))]));
}
