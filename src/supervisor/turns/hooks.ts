/** The part of each hook that runs at every prompt. It loads little more than the snapshot, so that it is quick. */
import { createHash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn, parentsOf, statOf } from '../../base/files.ts';
import { markHead } from '../../git/head-moves.ts';
import { takeLease } from '../../ledger/lease.ts';
import type { RepoPath } from '../../record/path.ts';
import { shorten } from '../../record/text.ts';
import { AgentHost, type Conversation, isSameConversation } from '../../record/turn.ts';
import { reviewTrees } from '../../workspace/review-trees.ts';
import { type Snapshot, snapshot, snapshotAfter } from '../../workspace/snapshot.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { ignoredNow } from './ignored-files.ts';
import { type OpenTurn, readTurns, turnIn, turnsFolder, updateTurns } from './open-turns.ts';

/** It opens what a stop hook tells an agent. Some hosts submit that as the next prompt. */
export const RETURN_MARK = 'Countersign checked this turn';

const LONGEST_PROMPT = 4000;
const MOST_UNTRACKED = 5000;

export type HookName = 'start' | 'stop';

/** What a host is to do. */
export interface HookOutcome {
  /** Words for the agent, which then goes on. */
  sendBack?: string;
  /** Words for the person. */
  message?: string;
}

export interface Stop extends Conversation {
  isInterrupted: boolean;
  /** The agent has been sent back before. */
  isRetry: boolean;
}

/** Hosts that load one another's settings call a hook twice, so those of one conversation take turns. */
export async function inConversation<T>(
  ws: Workspace,
  which: Conversation,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  await ws.claim();
  const name = createHash('sha256').update(`${which.host} ${which.conversation}`).digest('hex').slice(0, 16);
  const lease = await takeLease(join(turnsFolder(ws), `${name}.lease`), 'a hook', { signal });
  try {
    return await work();
  } finally {
    await lease.release();
  }
}

export async function noteFired(ws: Workspace, host: AgentHost, hook: HookName): Promise<void> {
  await mkdir(turnsFolder(ws), { recursive: true, mode: 0o700 });
  await writeFile(join(turnsFolder(ws), `${host}.${hook}`), new Date().toISOString());
}

/** When each hook last fired in this checkout, for the hosts of which one has. */
export function lastFired(ws: Workspace): Partial<Record<AgentHost, Record<HookName, string | undefined>>> {
  const folder = turnsFolder(ws);
  const at = (name: string) => statOf(folder, name)?.mtime.toISOString();
  const hosts = AgentHost.options.filter((host) => namesIn(folder).some((name) => name.startsWith(`${host}.`)));
  return Object.fromEntries(hosts.map((host) => [host, { start: at(`${host}.start`), stop: at(`${host}.stop`) }]));
}

/** Of the untracked files and their folders. Git would check a tracked file out with the usual mode in any case. */
function privateAmong({ root }: Workspace, { untracked }: Snapshot): RepoPath[] {
  const readers = 0o044 & ~process.umask();
  const files = untracked.slice(0, MOST_UNTRACKED);
  return [...new Set([...files, ...files.flatMap(parentsOf)])].filter(
    (path) => (readers & ~(statOf(root, path)?.mode ?? readers)) !== 0,
  );
}

/** Begins a turn. True if an earlier one, which never stopped, waits to be recorded. */
export async function noteStart(ws: Workspace, { host, conversation }: Conversation, prompt: string): Promise<boolean> {
  const which = { host, conversation };
  const open = turnIn(await readTurns(ws), which);
  if (prompt.includes(RETURN_MARK) && open?.isWorking) return false;
  const [today, head, ignored] = await Promise.all([
    snapshot(ws, { asOnDisk: true }),
    markHead(ws.root),
    ignoredNow(ws.root),
  ]);
  const end = open?.isWorking && open.seen !== today.tree ? await snapshotAfter(ws, open.baseTree) : today;
  const { tree, leftOut } = today;
  const turn: OpenTurn = {
    ...which,
    prompt: shorten(prompt, LONGEST_PROMPT),
    startedAt: Date.now(),
    baseTree: tree,
    seen: tree,
    leftOut,
    privateFiles: privateAmong(ws, today),
    head,
    ignored,
    others: [],
    isWorking: true,
  };
  return updateTurns(ws, (state) => {
    const last = turnIn(state, which);
    if (last?.isWorking && last.seen !== end.tree)
      state.endings.push({ turn: last, at: Date.now(), tree: end.tree, leftOut: end.leftOut, isInterrupted: true });
    state.turns = [turn, ...state.turns.filter((one) => one !== last)];
    return state.endings.some((one) => one.turn.conversation === conversation);
  });
}

/** With no snapshot of its start, a turn is all that differs from HEAD. */
async function unseenTurn(ws: Workspace, { host, conversation }: Conversation): Promise<OpenTurn> {
  const { baseTree } = await reviewTrees(ws, {});
  const start = { prompt: '', startedAt: Date.now(), baseTree, seen: baseTree, leftOut: [], privateFiles: [] };
  return { host, conversation, ...start, ignored: [], others: [], isWorking: true };
}

/** Undefined if the checkout has changed, and that waits to be recorded. */
export async function noteStop(
  ws: Workspace,
  { isInterrupted, isRetry, ...which }: Stop,
): Promise<HookOutcome | undefined> {
  const known = await readTurns(ws);
  // A session can end long after its last turn, and what has changed since is the person's.
  if (isInterrupted && !turnIn(known, which)?.isWorking)
    return known.endings.some(({ turn }) => isSameConversation(turn, which)) ? undefined : {};
  const unseen = turnIn(known, which) ? undefined : await unseenTurn(ws, which);
  const { tree, leftOut } = await snapshotAfter(ws, (turnIn(known, which) ?? unseen!).baseTree);
  return updateTurns(ws, (state) => {
    const turn = turnIn(state, which) ?? unseen!;
    if (turn === unseen) state.turns.unshift(turn);
    const { seen, message } = turn;
    if (seen !== tree) state.endings.push({ turn: { ...turn }, at: Date.now(), tree, leftOut, isInterrupted });
    // A second call for the stop that has just been refused does not end the turn.
    const isEcho = seen === tree && message !== undefined && !isRetry && !isInterrupted;
    if (!isEcho) Object.assign(turn, { seen: tree, isWorking: false, message: undefined });
    if (state.endings.some((one) => one.turn.conversation === which.conversation)) return undefined;
    return { message: isEcho ? undefined : message };
  });
}
