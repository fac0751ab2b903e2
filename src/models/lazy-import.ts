import { setTimeout } from 'node:timers/promises';

/**
 * Loads a large library once, when it is first needed. The load gets a turn of the event loop to itself: with the
 * work before and after it, it would hold up the editor's extension host for over 100 ms.
 */
export function lazyImport<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loaded: Promise<Module> | undefined;
  return () => (loaded ??= setTimeout(0).then(async () => setTimeout(0, await load())));
}
