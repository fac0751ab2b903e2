import { whereElseChanged } from '../../git/history.ts';
import { Failure } from '../../record/failure.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { Workspace } from '../workspace.ts';
import type { Edit } from './edits.ts';

/**
 * Refuses a rollback that would be used up without undoing the change. A file that it leaves as it is was put back by
 * hand, unless a stash or another branch may hold it. `settled` are the paths that it writes, or that the person has resolved.
 */
export async function requireChangePresent(
  { root }: Workspace,
  edits: Edit[],
  settled: ReadonlySet<RepoPath>,
  acceptedAt: string,
): Promise<void> {
  const absent = edits.filter(({ path, oldPath }) => !settled.has(path) && !settled.has(oldPath));
  if (absent.length === 0) return;
  const paths = absent.map(({ oldPath }) => oldPath);
  const place = await whereElseChanged(root, paths, acceptedAt);
  if (!place && absent.length < edits.length) return;
  const where = place ? `It may be in ${place}.` : 'It was stashed, left on another branch or undone by hand.';
  const others = absent.length < edits.length ? ', or roll back only the other files' : '';
  throw new Failure(
    'refused',
    'change-absent',
    `Nothing was rolled back, because the change is not in ${nameSome(paths.map(displayPath))} now. ${where} Roll back once it is here again${others}.`,
  );
}
