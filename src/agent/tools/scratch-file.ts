import { lstat, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { judgePath } from '../../policy/judge.ts';
import { errnoOf } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import { type Place, seenPath } from '../../sandbox/place.ts';
import { deny, permit } from '../gate.ts';
import type { Actor } from '../session.ts';
import { toolFailure } from '../tool.ts';
import { repoPathOf } from './repo-path.ts';

/** `unlink` acts on a link itself; the others act on what it leads to. */
type Access = 'read' | 'write' | 'unlink';

function within(folder: string, file: string): RepoPath | undefined {
  const path = relative(folder, file);
  return path === '..' || path.startsWith(`..${sep}`) || isAbsolute(path) ? undefined : path.split(sep).join('/');
}

/** The real path of a file that may not exist yet. Undefined when a link on the way leads nowhere. */
async function realPathOf(file: string): Promise<string | undefined> {
  try {
    return await realpath(file);
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT') throw error;
    if (await lstat(file).catch(() => undefined)) return undefined;
    const parent = await realPathOf(dirname(file));
    return parent && join(parent, basename(file));
  }
}

/**
 * Where a file tool may act for this path. File tools run outside the sandbox, so links are resolved here, and the
 * policy judges the path that they lead to. No command runs meanwhile, so nothing can swap a link afterwards.
 */
export async function scratchFile(
  place: Place,
  spelled: string,
  access: Access,
  actor: Actor,
): Promise<{ file: string; path: RepoPath }> {
  const given = repoPathOf((isAbsolute(spelled) ? within(seenPath(place), spelled) : undefined) ?? spelled);
  if (!given) throw toolFailure('Give the path of a file, not the root.');
  const action = `${access === 'unlink' ? 'delete' : access} ${given}`;

  // Dependencies that are mounted exist in the scratch only while a command runs.
  const mount = place.overlays.find(({ target }) => within(target, join(place.dir, given)) !== undefined);
  if (mount && access !== 'read')
    throw await deny(actor, action, 'installed packages and build output are not part of the change');
  const root = await realpath(mount?.source ?? place.dir);
  const prefix = mount ? `${within(place.dir, mount.target)}/` : '';
  const named = join(root, given.slice(prefix.length));

  const folder = access === 'unlink' ? await realPathOf(dirname(named)) : undefined;
  const file = access === 'unlink' ? folder && join(folder, basename(named)) : await realPathOf(named);
  const inside = file && within(root, file);
  if (!file || inside === undefined)
    throw await deny(actor, action, 'a link on that path leads out of the worktree, or nowhere');
  const path = prefix + inside;
  return { file, path };
}

/** Returns if the policy, or the person, lets the agent do this to the path. */
export function permitPath(actor: Actor, access: 'read' | 'write', path: RepoPath, detail?: string): Promise<void> {
  return permit(actor, `${access} ${path}`, judgePath(actor.session.policy, actor.role, access, path), { detail });
}
