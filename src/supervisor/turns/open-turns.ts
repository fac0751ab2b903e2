/** What the hooks keep between two calls. A turn becomes a task only once it has changed something. */
import { join } from 'node:path';
import * as z from 'zod';
import { HeadMark } from '../../git/head-moves.ts';
import { keepUnder } from '../../git/retention.ts';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { withLock } from '../../ledger/lock.ts';
import { Omission, TreeId } from '../../record/change.ts';
import { RepoPath } from '../../record/path.ts';
import { AgentHost, type Conversation, isSameConversation, Turn } from '../../record/turn.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const MOST_CONVERSATIONS = 30;

/** The change of a turn in another conversation, which ended while this one was open. */
const OtherTurn = z.object({
  task: z.string(),
  host: AgentHost,
  startedAt: z.number(),
  baseTree: TreeId,
  resultTree: TreeId,
});
export type OtherTurn = z.infer<typeof OtherTurn>;

const OpenTurn = Turn.extend({
  /** Empty once the task has it. */
  prompt: z.string(),
  startedAt: z.number(),
  baseTree: TreeId,
  leftOut: z.array(Omission),
  /** Unset if no hook saw the turn begin. */
  head: HeadMark.optional(),
  /** What git ignored when it began. */
  ignored: z
    .array(z.object({ path: RepoPath, isFolder: z.boolean().optional(), sample: z.string().optional() }))
    .default([]),
  others: z.array(OtherTurn),
  /** The checkout as a hook last saw it. */
  seen: TreeId,
  isWorking: z.boolean(),
  task: z.string().optional(),
  /** What the person is told if the agent stops with no further change. */
  message: z.string().optional(),
});
export type OpenTurn = z.infer<typeof OpenTurn>;

/** A turn's change whose round has not ended yet. `task` is set once a ledger has it. */
const Ending = z.object({
  turn: OpenTurn,
  at: z.number(),
  tree: TreeId,
  leftOut: z.array(Omission),
  isInterrupted: z.boolean(),
  task: z.string().optional(),
});
export type Ending = z.infer<typeof Ending>;

/** The latest turn of each conversation, newest first. */
const State = z.object({ turns: z.array(OpenTurn), endings: z.array(Ending), kept: z.array(TreeId) });
export type State = z.infer<typeof State>;

export const turnsFolder = (ws: Pick<Workspace, 'folder'>) => join(ws.folder, 'turns');
export const turnsFile = (ws: Pick<Workspace, 'folder'>) => join(turnsFolder(ws), 'open.json');

export async function readTurns(ws: Workspace): Promise<State> {
  return (await readJsonFile(turnsFile(ws), State)) ?? { turns: [], endings: [], kept: [] };
}

export const turnIn = ({ turns }: State, which: Conversation) => turns.find((one) => isSameConversation(one, which));

/** `change` alters the state in place. Clean-up then spares every tree that it names. */
export function updateTurns<T>(ws: Workspace, change: (state: State) => T): Promise<T> {
  return withLock(turnsFile(ws), async () => {
    const state = await readTurns(ws);
    const result = change(state);
    const turns = state.turns.toSorted((a, b) => b.startedAt - a.startedAt).slice(0, MOST_CONVERSATIONS);
    const named = [
      ...turns.map(({ baseTree }) => baseTree),
      ...state.endings.flatMap(({ turn, tree }) => [turn.baseTree, tree]),
    ];
    const kept = [...new Set(named)];
    if (kept.join() !== state.kept.join()) await keepUnder(ws.store, 'open turns', kept, state.kept.length);
    await writeJsonFile(turnsFile(ws), { ...state, turns, kept });
    return result;
  });
}
