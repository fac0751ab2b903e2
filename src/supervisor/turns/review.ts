/** What a review of a turn, or of its whole conversation, is about. */
import { touchedPaths } from '../../record/change.ts';
import type { Task } from '../../record/task.ts';
import { count, shorten } from '../../record/text.ts';
import { isSameConversation } from '../../record/turn.ts';
import { requireAction } from '../../task/actions.ts';
import { snapshot } from '../../workspace/snapshot.ts';
import { overlayTree } from '../../workspace/trees.ts';
import type { RepositoryContext } from '../context.ts';
import { LONGEST_GOAL } from '../rounds/brief.ts';
import type { RoundTrees } from '../rounds/spec.ts';

/** Each file that the turns changed, from before the first that did to what it is today. */
async function treesOfAll({ workspace }: RepositoryContext, newestFirst: Task[]): Promise<RoundTrees> {
  const { tree, leftOut } = await snapshot(workspace, {
    asOnDisk: true,
    also: touchedPaths(newestFirst.flatMap(({ files }) => files)),
  });
  let baseTree = tree;
  for (const turn of newestFirst)
    baseTree = await overlayTree(workspace, baseTree, turn.baseTree!, touchedPaths(turn.files));
  const notices = [`It covers the files that ${count(newestFirst.length, 'turn')} changed, as they are now.`];
  return { baseTree, resultTree: tree, leftOut, notices };
}

/** The goal is the person's prompts. */
export async function subjectOfTurns(repo: RepositoryContext, id: string, isWhole: boolean) {
  const task = await repo.tasks.get(id);
  requireAction(task, 'review');
  const { baseTree, resultTree, leftOut, brief } = task;
  if (!isWhole)
    return {
      goal: brief.goal,
      trees: () => Promise.resolve({ baseTree: baseTree!, resultTree: resultTree!, leftOut }),
    };
  const turns = (await repo.tasks.list()).tasks.filter(
    ({ turn, files, state }) => isSameConversation(task.turn!, turn) && files.length > 0 && state !== 'rolled-back',
  );
  const prompts = turns.map((one) => one.brief.goal).toReversed();
  return { goal: shorten(prompts.join('\n\nThen: '), LONGEST_GOAL), trees: () => treesOfAll(repo, turns) };
}
