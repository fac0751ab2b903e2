import { setTimeout as sleep } from 'node:timers/promises';

const PAUSE_MS = 100;

/** Runs `work` at once, and once more for any number of calls that arrive meanwhile. Runs never overlap. */
export function coalesce(work: () => Promise<void>): () => void {
  let running = false;
  let wanted = false;
  async function drain(): Promise<void> {
    running = true;
    while (wanted) {
      wanted = false;
      await work().catch(console.error);
      await sleep(PAUSE_MS);
    }
    running = false;
  }
  return () => {
    wanted = true;
    if (!running) void drain();
  };
}
