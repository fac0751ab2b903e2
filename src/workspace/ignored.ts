import { listIgnored } from '../git/checkout.ts';
import type { Omission } from '../record/change.ts';
import { messageOf } from '../record/failure.ts';
import { parentsOf, pathUnder } from '../base/files.ts';
import type { Workspace } from './workspace.ts';

/** Installed packages reach a scratch another way, and nobody misses a tool's cache. */
const UNREMARKABLE = /(^|\/)(node_modules|\.?venv|__pycache__|\.\w+_cache|\.DS_Store)(\/|$)/;
const MOST_LISTED = 20;

/**
 * What ignore rules keep out of a snapshot, outermost first. Finding it takes another walk of the checkout, so a task
 * asks while its implementer works. It never rejects, because the work must not depend on it.
 */
export async function ignoredInCheckout(ws: Workspace): Promise<Omission[]> {
  let entries: Set<string>;
  try {
    entries = new Set((await listIgnored(ws.root)).map((entry) => entry.replace(/\/$/, '')));
  } catch (error) {
    return [{ path: '.', reason: `its ignored files could not be listed: ${messageOf(error)}` }];
  }
  // Git also lists a folder that merely holds nothing else.
  const holders = new Set([...entries].flatMap(parentsOf));
  const state = pathUnder(ws.root, ws.home);
  const paths = [...entries]
    .filter((path) => !holders.has(path) && !UNREMARKABLE.test(path) && path !== state)
    .sort((a, b) => parentsOf(a).length - parentsOf(b).length);
  const more = paths.length - MOST_LISTED;
  return paths.slice(0, MOST_LISTED).map((path, at) => ({
    path,
    reason: `ignored in the checkout${more > 0 && at === MOST_LISTED - 1 ? `, like ${more} more` : ''}`,
  }));
}
