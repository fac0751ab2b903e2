/** The part of a hook that runs only when a turn has changed something. */
import { isSameConversation, type Conversation, HOST_TITLES } from '../../record/turn.ts';
import type { Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { whyNot } from '../../task/views/answer.ts';
import type { RepositoryContext } from '../context.ts';
import { type HookOutcome, inConversation, noteStop } from './hooks.ts';
import { type Ending, type OpenTurn, readTurns, turnIn, updateTurns } from './open-turns.ts';
import { checkTurn, recordUnchecked } from './record.ts';
import { reasonToReturn } from './send-back.ts';
import { treesOfTurn } from './trees.ts';

const INTERRUPTED = {
  kind: 'incomplete',
  code: 'interrupted',
  message: 'The turn was interrupted, so nothing checked it.',
} as const;
/** A turn that has been open for longer was most likely left. */
const STILL_WORKING_MS = 3600_000;
const MOST_OTHERS = 100;

const isSameTurn = (one: OpenTurn, other: OpenTurn) =>
  isSameConversation(one, other) && one.startedAt === other.startedAt;

/** The task that takes a further round, and where that round starts. A decision closes a task. */
async function continuationOf({ tasks }: RepositoryContext, { task: id, baseTree }: OpenTurn) {
  const task = id === undefined ? undefined : await tasks.get(id).catch(() => undefined);
  if (!task?.decisions.length) return { task, baseTree };
  return { task: undefined, baseTree: task.state === 'rolled-back' ? baseTree : task.resultTree! };
}

/** Undefined if no change is left that is the turn's own. */
async function recordEnding(repo: RepositoryContext, ending: Ending, mayCheck: boolean): Promise<Task | undefined> {
  const ws = repo.workspace;
  const { task, baseTree } = await continuationOf(repo, ending.turn);
  const open = { ...ending.turn, baseTree };
  const trees = await treesOfTurn(ws, { ...ending, turn: open });
  if (trees.resultTree === (task ? task.resultTree : trees.baseTree) && !(mayCheck && task?.state === 'interrupted'))
    return task;
  const isBeside = (other: OpenTurn) => other.isWorking && !isSameConversation(other, open);
  for (const other of (await readTurns(ws)).turns.filter(
    (one) => isBeside(one) && Date.now() - one.startedAt < STILL_WORKING_MS,
  ))
    trees.notices!.push(`${HOST_TITLES[other.host]} has a turn open here too, so some of this change may be its work.`);

  const onTask = (id: string) =>
    updateTurns(ws, ({ turns, endings }) => {
      for (const one of [...turns, ...endings.map(({ turn }) => turn)].filter((each) => isSameTurn(each, open)))
        Object.assign(one, { task: id, baseTree, prompt: '' });
      const own = {
        task: id,
        host: open.host,
        startedAt: open.startedAt,
        baseTree: trees.baseTree,
        resultTree: trees.resultTree,
      };
      for (const other of turns.filter(isBeside))
        other.others = [...other.others.filter((one) => one.task !== id), own].slice(-MOST_OTHERS);
    });
  const round = { open, trees, task, onTask };
  return mayCheck && !ending.isInterrupted ? checkTurn(repo, round) : recordUnchecked(repo, round, INTERRUPTED);
}

function messageFor(task: Task): string | undefined {
  if (task.verdict === 'clear' || task.files.length === 0) return undefined;
  const why = shorten(whyNot(task).slice(0, 2).join(' '), 400);
  return `Countersign: this turn is ${task.verdict}. ${why} To see it or roll it back, open task ${task.id}.`;
}

/** Records all that a conversation's hooks have seen. Only the turn that is stopping now gets checks. */
export async function finishTurn(
  repo: RepositoryContext,
  which: Conversation,
): Promise<HookOutcome & { task?: string }> {
  const ws = repo.workspace;
  for (let task: Task | undefined, isStopping = false; ;) {
    const state = await readTurns(ws);
    const [ending, ...later] = state.endings.filter(({ turn }) => isSameConversation(turn, which));
    if (!ending) return task ? { task: task.id, ...(isStopping ? await answerStop(repo, which, task) : {}) } : {};
    const current = turnIn(state, which);
    isStopping =
      later.length === 0 && !ending.isInterrupted && current !== undefined && isSameTurn(current, ending.turn);
    task = await recordEnding(repo, ending, isStopping);
    await updateTurns(ws, ({ endings }) =>
      endings.splice(
        endings.findIndex(({ turn }) => isSameConversation(turn, which)),
        1,
      ),
    );
  }
}

async function answerStop(repo: RepositoryContext, which: Conversation, task: Task): Promise<HookOutcome> {
  const [text, message] = [await reasonToReturn(repo, task), messageFor(task)];
  if (text === undefined) return { message };
  await (await repo.tasks.find(task.id)).append({ type: 'turn-returned', tree: task.resultTree!, text });
  await updateTurns(repo.workspace, (state) => Object.assign(turnIn(state, which) ?? {}, { isWorking: true, message }));
  return { sendBack: text };
}

/** The turns that have begun and not stopped. A host calls no hook when the person interrupts one. */
export async function unfinishedTurns({ workspace }: RepositoryContext) {
  const { turns } = await readTurns(workspace);
  return turns
    .filter(({ isWorking }) => isWorking)
    .map(({ host, conversation, startedAt }) => ({ host, conversation, startedAt: new Date(startedAt).toISOString() }));
}

/** Records each of them as far as it has come, the newest first. If its agent is still at work, its stop adds a round. */
export async function endTurns(repo: RepositoryContext): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const { host, conversation } of await unfinishedTurns(repo)) {
    const which = { host, conversation };
    const { task } = await inConversation(repo.workspace, which, repo.closing, async () => {
      await noteStop(repo.workspace, { ...which, isInterrupted: true, isRetry: false });
      return finishTurn(repo, which);
    });
    if (task) tasks.push(await repo.tasks.get(task));
  }
  return tasks;
}
