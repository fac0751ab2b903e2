import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { withLock } from '../../ledger/lock.ts';
import { accountsOf } from '../../record/finding.ts';
import type { TaskRecord } from '../../record/task.ts';
import { LensStats, TALLIES } from '../../record/lens-stats.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { RepositoryContext } from '../context.ts';

/** Each task's share, so that showing one task reads no other's ledger. It is made again when it is missing. */
const Index = z.record(z.string(), z.array(LensStats));
const indexFile = ({ workspace }: RepositoryContext) => join(workspace.folder, 'lens-records.json');

function summed(records: LensStats[]): LensStats[] {
  const sums = new Map<string, LensStats>();
  for (const record of records) {
    const key = `${record.lens} ${record.model}`;
    const sum = sums.get(key);
    if (sum) for (const tally of TALLIES) sum[tally] += record[tally];
    else sums.set(key, { ...record });
  }
  return [...sums.values()].toSorted((a, b) => a.lens.localeCompare(b.lens));
}

/** A finding counts once, however many rounds or tasks it was carried through. */
function recordsOf(task: TaskRecord): LensStats[] {
  if (task.bundle) return [];
  const latest = new Map([...task.earlierRounds, task].flatMap(({ findings }) => findings).map((one) => [one.id, one]));
  const own = [...latest.values()].filter(
    ({ round, decided }) => !(task.parent && round === 1) && !decided?.carriedFrom,
  );
  return summed(
    own.flatMap((finding) =>
      accountsOf(finding).map(({ lens, model = null }) => ({
        lens,
        model,
        raised: 1,
        confirmed: Number(finding.decided?.decision === 'confirmed'),
        dismissed: Number(finding.status === 'dismissed'),
        reproduced: Number(finding.grade === 'reproduced'),
        unsupported: Number(finding.grade === 'unsupported'),
        shared: Number(finding.lenses.length > 1),
      })),
    ),
  );
}

async function readIndex(repo: RepositoryContext): Promise<z.infer<typeof Index>> {
  const index = await readJsonFile(indexFile(repo), Index);
  return index ?? Object.fromEntries((await repo.tasks.list()).tasks.map((task) => [task.id, recordsOf(task)]));
}

/** How each lens has fared in this workspace, by lens and model. */
export async function lensStats(repo: RepositoryContext): Promise<LensStats[]> {
  return summed(Object.values(await readIndex(repo)).flat());
}

/**
 * Call it whenever a task's findings, or a person's decisions on them, have changed. Those stand already, so it never
 * fails: an index that cannot be brought up to date is dropped.
 */
export async function updateLensStats(repo: RepositoryContext, ledger: Ledger): Promise<void> {
  const file = indexFile(repo);
  await withLock(file, async () => {
    const entries = Object.entries({ ...(await readIndex(repo)), [ledger.id]: recordsOf(await ledger.task()) });
    await writeJsonFile(file, Object.fromEntries(entries.filter(([, records]) => records.length)));
  }).catch(() => rm(file, { force: true }).catch(() => undefined));
}
