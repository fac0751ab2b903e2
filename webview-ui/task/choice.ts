import { useSyncExternalStore } from 'react';
import { isDerived } from '../../src/task/rounds.ts';
import { call } from '../host.ts';
import { useTask } from './shown-task.ts';

/** Which hunks the person means to accept. All are chosen until some are unticked. */
export interface Choice {
  unchosen: Set<string>;
  set(hunks: string[], chosen: boolean): void;
}

/** Ticks that the task does not show yet, each with the number of events that it had by then. A box must answer at once. */
let unconfirmed = new Map<string, { chosen: boolean; events?: number }>();
const watchers = new Set<() => void>();

function update(change: (ticks: typeof unconfirmed) => void): void {
  change((unconfirmed = new Map(unconfirmed)));
  for (const watcher of watchers) watcher();
}

function watch(watcher: () => void): () => void {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

async function record(hunks: string[], chosen: boolean): Promise<void> {
  const tick = { chosen };
  update((ticks) => hunks.forEach((id) => ticks.set(id, tick)));
  const { value: events = 0 } = await call({ type: 'select-hunks', hunks, chosen });
  update((ticks) => hunks.forEach((id) => ticks.get(id) === tick && ticks.set(id, { chosen, events: Number(events) })));
}

/** Undefined when there is nothing to choose between. */
export function useChoice(): Choice | undefined {
  const task = useTask();
  const ticks = useSyncExternalStore(watch, () => unconfirmed);
  // Hunks are chosen from the whole work, which a round of chosen hunks does not show.
  if (isDerived(task) || !task.allowed.includes('select')) return undefined;
  const unchosen = new Set(task.excludedHunks);
  for (const [id, { chosen, events = Infinity }] of ticks)
    if (task.events < events) unchosen[chosen ? 'delete' : 'add'](id);
  if (task.totals.hunks < 2 && unchosen.size === 0) return undefined;
  return { unchosen, set: (hunks, chosen) => void record(hunks, chosen) };
}

/** Why a hunk is not, or will not be, in the checkout. */
export function useAbsence(): (hunk: string) => 'Rolled back' | 'Left out' | undefined {
  const { rolledBackHunks, excludedHunks } = useTask();
  const unchosen = useChoice()?.unchosen ?? new Set(excludedHunks);
  return (hunk) => (rolledBackHunks.includes(hunk) ? 'Rolled back' : unchosen.has(hunk) ? 'Left out' : undefined);
}
