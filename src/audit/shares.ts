import { groupBy } from '../base/group-by.ts';
import type { Assignment, AuditPlan } from '../record/audit.ts';
import type { RepoPath } from '../record/path.ts';
import type { CodeMap } from './map/map.ts';

/** About 17,000 tokens of code: little enough for an agent to keep every line in view. */
const SHARE_BYTES = 60_000;
const SHARE_FILES = 30;

export type Share = Pick<Assignment, 'lens' | 'files'>;

/**
 * Gives every file of a plan one owner, who reads it for all the specialists that proposed it. That is the one who
 * proposed the fewest files, as the most particular. Neighbours stay together.
 */
export function divide({ proposals, files }: Pick<AuditPlan, 'proposals' | 'files'>, map: CodeMap): Share[] {
  const claims = proposals
    .map(({ lens, reads }) => ({ lens, paths: new Set(reads.flatMap(({ paths }) => paths)) }))
    .toSorted((a, b) => a.paths.size - b.paths.size);
  const lensesOf = (path: RepoPath) => {
    const lenses = claims.filter(({ paths }) => paths.has(path)).map(({ lens }) => lens);
    return lenses.length ? lenses : [proposals[0]!.lens];
  };
  const owned = groupBy(
    files.map((path) => ({ path, lenses: lensesOf(path) })),
    ({ lenses }) => lenses[0]!,
  );
  const shares: Share[] = [];
  for (const [lens, own] of owned) {
    let bytes = Infinity;
    for (const file of own) {
      const { size } = map.get(file.path)!;
      if (bytes + size > SHARE_BYTES || shares.at(-1)!.files.length === SHARE_FILES) {
        shares.push({ lens, files: [] });
        bytes = 0;
      }
      shares.at(-1)!.files.push(file);
      bytes += size;
    }
  }
  return shares;
}
