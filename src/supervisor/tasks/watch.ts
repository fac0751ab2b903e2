import { setTimeout as sleep } from 'node:timers/promises';
import type { Tasks } from './tasks.ts';
import { OPEN_TURNS } from '../../record/turn.ts';

const BUSY_MS = 150;
/** Tasks that are at rest are looked at on one tick in this many. */
const IDLE_TICKS = 5;

/**
 * Tells `listener` of each task that changes from now on, whichever process changed it. It polls: file watchers miss events on
 * network drives, and none reports that a task's process has died.
 */
export function watchTasks(
  tasks: Tasks,
  listener: (id: string) => void,
  closing: AbortSignal,
  only?: string,
): { dispose(): void } {
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal, closing]);
  // Telling of every old task would have the listener read each one's ledger.
  const stamps = only === undefined ? tasks.stampsAtRest() : new Map<string, string | undefined>();
  const running = new Set<string>();

  async function look(id: string): Promise<void> {
    const stamp = tasks.stampOf(id);
    const grew = stamp !== stamps.get(id);
    if (!grew && !running.has(id)) return;
    stamps.set(id, stamp);
    const runs = await tasks.runs(id);
    const ended = !runs && running.delete(id);
    if (runs) running.add(id);
    if ((grew || ended) && !signal.aborted) listener(id);
  }

  let turns = tasks.stampOfTurns();
  function lookAtTurns(): void {
    const stamp = tasks.stampOfTurns();
    if (stamp !== turns && only === undefined) listener(OPEN_TURNS);
    turns = stamp;
  }

  async function poll(): Promise<void> {
    for (let tick = 0; !signal.aborted; tick++) {
      try {
        for (const id of tick % IDLE_TICKS ? [...running] : await tasks.ids(only)) await look(id);
        lookAtTurns();
      } catch {
        // The state folder cannot be read just now. `list` reports that, and the next tick tries again.
      }
      await sleep(BUSY_MS, undefined, { ref: false });
    }
  }

  void poll();
  return { dispose: () => controller.abort() };
}
