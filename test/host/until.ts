import { setTimeout as sleep } from 'node:timers/promises';

/** Waits until `look` gives something truthy, and gives that. */
export async function until(look, limitMs = 90_000) {
  for (const end = Date.now() + limitMs; Date.now() < end; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`This never came true: ${look}`);
}
