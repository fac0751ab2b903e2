/** The part of a hook that runs only when a turn has changed something. */
import { setTimeout as sleep } from 'node:timers/promises';
import { uniqWith } from 'es-toolkit';
import { isSameConversation, type Conversation, HOST_TITLES } from '../../record/turn.ts';
import type { Task } from '../../record/task.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RepositoryContext } from '../context.ts';
import { type HookOutcome, inConversation, noteStop } from './hooks.ts';
import { messageFor } from './message.ts';
import { type Ending, type OpenTurn, readTurns, type State, turnIn, updateTurns } from './open-turns.ts';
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
/** A hook that takes longer to make its task was most likely ended. */
const RECORDED_WITHIN_MS = 15_000;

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
  // Its hook was ended during the checks, and the person has decided on it since.
  if (ending.task !== undefined && !task) return undefined;
  const open = { ...ending.turn, baseTree };
  const trees = await treesOfTurn(ws, { ...ending, turn: open });
  if (trees.resultTree === (task ? task.resultTree : trees.baseTree) && !(mayCheck && task?.state === 'interrupted'))
    return task;
  /** The other conversations' turns that had not ended when this one did. */
  const besideIn = ({ turns, endings }: State) =>
    [
      ...turns.filter(({ isWorking }) => isWorking),
      ...endings.filter(({ at }) => at >= ending.at).map(({ turn }) => turn),
    ].filter((other) => !isSameConversation(other, open));
  const recent = besideIn(await readTurns(ws)).filter(({ startedAt }) => Date.now() - startedAt < STILL_WORKING_MS);
  for (const host of new Set(recent.map((other) => other.host)))
    trees.notices!.push(`${HOST_TITLES[host]} has a turn open here too, so some of this change may be its work.`);

  const onTask = (id: string) =>
    updateTurns(ws, (state) => {
      const { turns, endings } = state;
      Object.assign(endings.find(({ turn }) => isSameConversation(turn, open)) ?? {}, { task: id });
      for (const one of [...turns, ...endings.map(({ turn }) => turn)].filter((each) => isSameTurn(each, open)))
        Object.assign(one, { task: id, baseTree, prompt: '' });
      const own = {
        task: id,
        host: open.host,
        startedAt: open.startedAt,
        baseTree: trees.baseTree,
        resultTree: trees.resultTree,
      };
      for (const other of besideIn(state))
        other.others = [...other.others.filter((one) => one.task !== id), own].slice(-MOST_OTHERS);
    });
  const round = { open, trees, task, onTask };
  return mayCheck && !ending.isInterrupted ? checkTurn(repo, round) : recordUnchecked(repo, round, INTERRUPTED);
}

/** Each edit goes to the first turn that ends after it, so those that ended just before this one are recorded first. */
async function afterEarlierEndings(ws: Workspace, which: Conversation): Promise<State> {
  for (;;) {
    const state = await readTurns(ws);
    const own = state.endings.findIndex(({ turn }) => isSameConversation(turn, which));
    const isDue = ({ at, task }: Ending) => task === undefined && Date.now() - at < RECORDED_WITHIN_MS;
    if (own < 0 || !state.endings.slice(0, own).some(isDue)) return state;
    await sleep(50);
  }
}

/** Records all that a conversation's hooks have seen. Only the turn that is stopping now gets checks. */
export async function finishTurn(
  repo: RepositoryContext,
  which: Conversation,
  { mayCheck = true } = {},
): Promise<HookOutcome & { task?: string }> {
  const ws = repo.workspace;
  for (let task: Task | undefined, isStopping = false; ;) {
    const state = await afterEarlierEndings(ws, which);
    const [ending, ...later] = state.endings.filter(({ turn }) => isSameConversation(turn, which));
    if (!ending) return task ? { task: task.id, ...(isStopping ? await answerStop(repo, which, task) : {}) } : {};
    const current = turnIn(state, which);
    isStopping =
      mayCheck &&
      later.length === 0 &&
      !ending.isInterrupted &&
      current !== undefined &&
      isSameTurn(current, ending.turn);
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
  const [text, message] = [await reasonToReturn(repo, task), await messageFor(repo, task)];
  if (text === undefined) return { message };
  await (await repo.tasks.find(task.id)).append({ type: 'turn-returned', tree: task.resultTree!, text });
  await updateTurns(repo.workspace, (state) => Object.assign(turnIn(state, which) ?? {}, { isWorking: true, message }));
  return { sendBack: text };
}

/** The turns that have begun and are not recorded. A host calls no hook when the person interrupts one, and may end a hook. */
export async function unfinishedTurns({ workspace }: RepositoryContext) {
  const { turns, endings } = await readTurns(workspace);
  const unrecorded = endings.filter(({ task }) => task === undefined).map(({ turn }) => turn);
  return uniqWith([...turns.filter(({ isWorking }) => isWorking), ...unrecorded], isSameConversation).map(
    ({ host, conversation, startedAt }) => ({ host, conversation, startedAt: new Date(startedAt).toISOString() }),
  );
}

/** Records each of them as far as it has come, the newest first. If its agent is still at work, its stop adds a round. */
export async function endTurns(repo: RepositoryContext): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const { host, conversation } of await unfinishedTurns(repo)) {
    const which = { host, conversation };
    const { task } = await inConversation(repo.workspace, which, repo.closing, async () => {
      await noteStop(repo.workspace, { ...which, isInterrupted: true, isRetry: false });
      return finishTurn(repo, which, { mayCheck: false });
    });
    if (task) tasks.push(await repo.tasks.get(task));
  }
  return tasks;
}
