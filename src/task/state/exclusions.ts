/** A hunk's id covers its lines and those around it. So an edit that the person left out can return under another id. */
import type { ChangedFile, Hunk } from '../../record/change.ts';
import { displayPath } from '../../record/path.ts';
import type { TaskRecord } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';
import { hunksOf, isDerived, workOf, workRounds } from '../rounds.ts';

type Change = Pick<TaskRecord, 'baseTree'> & { files: ChangedFile[] };

const overlap = (a: Hunk, b: Hunk) => a.oldStart <= b.oldStart + b.oldLines && b.oldStart <= a.oldStart + a.oldLines;
const originOf = ({ path, oldPath = path }: ChangedFile) => oldPath;

/** The new hunks of a file that may hold what was left out of it when it was last changed. */
function successorsIn(task: TaskRecord, { baseTree }: Change, file: ChangedFile): Hunk[] {
  const isSame = (other: ChangedFile) => other.path === file.path || originOf(other) === originOf(file);
  const round = workRounds(task).findLast(({ files }) => files.some(isSame));
  const old = round?.files.find(isSame)?.hunks ?? [];
  const excluded = old.filter(({ id }) => task.excludedHunks.includes(id));
  const fresh = file.hunks.filter((hunk) => !old.some(({ id }) => id === hunk.id));
  if (excluded.length > 0 && excluded.length === old.length) return fresh;
  const gone = excluded.filter((hunk) => !file.hunks.some(({ id }) => id === hunk.id));
  if (round?.baseTree === baseTree) return fresh.filter((hunk) => gone.some((one) => overlap(one, hunk)));
  // On another base, line numbers tell nothing. Only the very edit that was chosen is known to be wanted.
  const makes = (hunks: Hunk[], { edit }: Hunk) => hunks.some((one) => edit !== undefined && one.edit === edit);
  return fresh.filter((hunk) => gone.length > 0 && (!makes(old, hunk) || makes(excluded, hunk)));
}

/** Leaves those out of a newly frozen change too, and says so. */
export function carryExclusions(task: TaskRecord, change: Change): Partial<TaskRecord> | undefined {
  const work = workOf(task);
  // A ledger of the first release has a round of chosen hunks, and no event for the choice.
  if (work && task.origin === 'subset' && task.excludedHunks.length === 0)
    return { excludedHunks: hunksOf(work).filter((id) => !hunksOf(change).includes(id)) };
  if (isDerived(task) || task.excludedHunks.length === 0) return undefined;
  const found = change.files.flatMap((file) =>
    successorsIn(task, change, file).map(({ id }) => ({ id, path: file.path })),
  );
  if (found.length === 0) return undefined;
  const names = nameSome(found.map(({ id, path }) => `${id} in ${displayPath(path)}`));
  return {
    excludedHunks: [...new Set([...task.excludedHunks, ...found.map(({ id }) => id)])],
    notices: [
      ...task.notices,
      `This round changed what you had left out, so that stays out in its new form: ${names}. Choose again to take it in.`,
    ],
  };
}
