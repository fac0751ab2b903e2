import { setTimeout as sleep } from 'node:timers/promises';
import type { Ledger } from '../../ledger/ledger.ts';
import type { TreeId } from '../../record/change.ts';

const LEAST_PAUSE_MS = 500;
/** Looking takes at most a ninth of the time, however large the repository. */
const PAUSE_PER_LOOK = 8;

/** Records each new state of the implementer's files while `work` runs, so that the person can watch the change grow. */
export async function showingWork<T>(
  ledger: Ledger,
  base: TreeId,
  look: () => Promise<TreeId>,
  work: () => Promise<T>,
) {
  const ended = new AbortController();
  async function watch(): Promise<void> {
    for (let [seen, pause] = [base, LEAST_PAUSE_MS]; ;) {
      await sleep(pause, undefined, { signal: ended.signal });
      const started = performance.now();
      // A running command can move a file away in the middle of a look. The next one sees the outcome.
      const tree = await look().catch(() => seen);
      pause = Math.max(LEAST_PAUSE_MS, PAUSE_PER_LOOK * (performance.now() - started));
      if (tree !== seen) await ledger.append({ type: 'work-seen', tree: (seen = tree) });
    }
  }
  const watching = watch().catch(() => undefined);
  try {
    return await work();
  } finally {
    ended.abort();
    await watching;
  }
}
