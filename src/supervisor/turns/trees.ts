/** From two snapshots to the change that is the turn's own. */
import { difference, union, uniqBy } from 'es-toolkit';
import { statOf } from '../../base/files.ts';
import { movesSince } from '../../git/head-moves.ts';
import { editTree, treeChanges } from '../../git/tree-objects.ts';
import type { TreeId } from '../../record/change.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { count, nameSome } from '../../record/text.ts';
import { HOST_TITLES } from '../../record/turn.ts';
import { unseenRenameText } from '../../task/views/case-rename.ts';
import { renamesUnseenByGit } from '../../workspace/case-renames.ts';
import { reviewTrees } from '../../workspace/review-trees.ts';
import { fileFinder, overlayTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RoundTrees } from '../rounds/spec.ts';
import { largeFoldersAmong, olderFiles, remainsOf } from './older-files.ts';
import type { Ending, OpenTurn } from './open-turns.ts';

interface Trees {
  baseTree: TreeId;
  resultTree: TreeId;
}

export interface TurnTrees extends RoundTrees {
  /** Changed files whose bytes may have been on the disk before, where git ignored them. */
  older: RepoPath[];
}

const names = (paths: RepoPath[]) => nameSome(paths.map(displayPath));

/** Puts a change that is not the turn's into its base. A file that the base has otherwise is `mixed`, and stays. */
async function takeIn(ws: Workspace, base: TreeId, other: Trees, { evenIfMixed = false } = {}) {
  const find = fileFinder(ws, base);
  const [taken, mixed]: [RepoPath[], RepoPath[]] = [[], []];
  for (const { path, before, after } of await treeChanges(ws.store, other.baseTree, other.resultTree)) {
    const oid = (await find(path))?.oid;
    (evenIfMixed || oid === before?.oid || oid === after?.oid ? taken : mixed).push(path);
  }
  return { tree: await overlayTree(ws, base, other.resultTree, taken), mixed };
}

async function checkedOut(ws: Workspace, commit: string): Promise<TreeId> {
  return (await reviewTrees(ws, { base: commit, head: commit })).resultTree;
}

/** What a switch of branch brings is not the agent's work. A reset of its own branch is. */
async function afterSwitch(ws: Workspace, { head }: OpenTurn, base: TreeId, notices: string[]): Promise<TreeId> {
  if (!head) {
    notices.push(
      'No hook saw this turn begin, so it is all that differs from HEAD. That may include your earlier edits.',
    );
    return base;
  }
  const { branch, commitsMade, jump } = await movesSince(ws.root, head);
  if (commitsMade > 0)
    notices.push(`It made ${count(commitsMade, 'commit')}. A rollback restores files, and leaves commits as they are.`);
  if (branch === head.branch) return base;
  const [from, to] = [head.branch, branch].map((name) => name || 'a detached HEAD');
  notices.push(
    `It switched from ${from} to ${to}. What differs between the two is left out, and a rollback does not switch back.`,
  );
  if (!jump) return base;
  const trees = { baseTree: await checkedOut(ws, jump.from), resultTree: await checkedOut(ws, jump.to) };
  return (await takeIn(ws, base, trees)).tree;
}

/** Each edit goes to the first turn that ends after it. */
async function withoutOthers(ws: Workspace, turn: OpenTurn, base: TreeId, notices: string[]): Promise<TreeId> {
  let tree = base;
  for (const other of turn.others) {
    const taken = await takeIn(ws, tree, other, { evenIfMixed: other.startedAt <= turn.startedAt });
    const both =
      taken.mixed.length > 0 ? ` Both turns changed ${names(taken.mixed)}, and this one holds both edits.` : '';
    notices.push(
      `${HOST_TITLES[other.host]} worked here at the same time. What task ${other.task} holds is left out.${both}`,
    );
    tree = taken.tree;
  }
  return tree;
}

export async function aboutRenames(ws: Workspace, baseTree: TreeId, resultTree: TreeId): Promise<string[]> {
  return (await renamesUnseenByGit(ws, await treeChanges(ws.store, baseTree, resultTree))).map(unseenRenameText);
}

export async function treesOfTurn(ws: Workspace, { turn, tree, leftOut }: Ending): Promise<TurnTrees> {
  const notices = [
    `It holds all that changed while ${HOST_TITLES[turn.host]} worked, your own edits too. Ignored files, and files over 50 MB, are in no snapshot and cannot be rolled back.`,
  ];
  const base = await withoutOthers(ws, turn, await afterSwitch(ws, turn, turn.baseTree, notices), notices);
  notices.push(...(await aboutRenames(ws, base, tree)));
  const gone = turn.ignored.filter(({ path }) => !statOf(ws.root, path));
  if (gone.length > 0)
    notices.push(
      `It moved or deleted ${names(gone.map(({ path }) => path))}, which git ignored. A rollback cannot put that back.`,
    );
  // With no snapshot of its start, a turn has no time of its own either.
  const all = union(
    await olderFiles(ws, base, tree, turn.head ? turn.startedAt : 0),
    await remainsOf(ws, base, tree, gone),
  );
  const large = await largeFoldersAmong(ws, base, all);
  const unread = large.flatMap(([, files]) => files);
  const older = difference(all, unread);
  if (older.length > 0)
    notices.push(
      `What is in ${names(older)} may be older than the turn, and in no snapshot. A rollback leaves that in place.`,
    );
  // A file that one snapshot cannot hold would read as added or deleted.
  const omitted = uniqBy([...turn.leftOut, ...leftOut], ({ path }) => path);
  const edits = new Map([...omitted.map(({ path }) => path), ...unread].map((path) => [path, undefined]));
  const unignored = large.map(([path, files]) => ({
    path,
    reason: `git no longer ignores its ${count(files.length, 'file')}`,
    changed: true,
  }));
  return {
    baseTree: await editTree(ws.store, base, edits),
    resultTree: await editTree(ws.store, tree, edits),
    leftOut: [...omitted, ...unignored],
    notices,
    older,
  };
}
