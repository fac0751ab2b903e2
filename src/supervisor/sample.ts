import { cp, mkdir, mkdtemp, readdir, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { commitNewRepository } from '../git/new-repository.ts';
import type { Model } from '../models/model.ts';
import { replayModel } from '../models/replay.ts';
import type { BriefInput } from '../record/brief.ts';
import type { RoundOrigin } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import type { TaskRecord } from '../record/task.ts';
import script from './sample-replay.json';

export const SAMPLE_BRIEF = {
  goal: 'Three pens at $1.10 come to $3.3000000000000003. Make cart totals exact to the cent.',
} satisfies BriefInput;

/** Makes a repository of the sample project, in a new or empty folder, and gives its root. */
export async function createSample(assets: string, folder?: string): Promise<string> {
  const root = resolve(folder ?? join(await mkdtemp(join(tmpdir(), 'countersign-')), 'sample-shop'));
  await mkdir(root, { recursive: true });
  if ((await readdir(root)).length)
    throw new Failure('usage', 'folder-not-empty', `${root} is not empty. Name a new folder for the sample.`);
  await cp(join(assets, 'sample'), root, { recursive: true });
  await commitNewRepository(root, 'Add the sample shop');
  return root;
}

export async function isSample(root: string): Promise<boolean> {
  return (await readFile(join(root, 'package.json'), 'utf8').catch(() => '')).includes('"name": "countersign-sample"');
}

const ACTS = {
  ...script,
  // The challenger's test is in the change already, so it cannot be written again.
  tested: { ...script.fix, challenger: script.fix.challenger.filter(({ tool }) => tool !== 'reproduce') },
};

/** The fix; its review once the reproducing test was added; and its mending once the person has sent it back. */
export type ReplayAct = keyof typeof ACTS;

/** The act that a further round of a task plays, if the task is a replay. */
export function replayActOf(task: TaskRecord, origin: RoundOrigin): ReplayAct | undefined {
  const origins = [...task.earlierRounds.map((round) => round.origin), task.origin, origin];
  const since = origins.slice(Math.max(0, origins.lastIndexOf('redo')));
  const act = since.includes('send-back') ? 'mend' : since.includes('test-added') ? 'tested' : 'fix';
  return task.replay ? act : undefined;
}

/** The script ships with the product, so no repository can supply one. */
export function sampleReplay(act: ReplayAct): Model {
  return replayModel(ACTS[act]);
}
