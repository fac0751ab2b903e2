import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stateHome } from '../base/state-home.ts';
import { commitNewRepository } from '../git/new-repository.ts';
import { replayModel } from '../models/replay.ts';
import { messageOf } from '../record/failure.ts';
import type { Diagnosis } from '../sandbox/doctor.ts';
import { makeTempFolder, removeTempFolder } from '../sandbox/temp-folder.ts';
import { openApi } from './connect.ts';

const FILE = 'answer.txt';
const [WRONG, RIGHT] = ['41\n', '42\n'];
const LOOK = `cat ${FILE} && git status --short`;
const CHECK = `if grep -q 42 ${FILE}; then echo 'ok 1 - answers'; else echo 'not ok 1 - answers'; false; fi`;

const TURNS = [
  { tool: 'read', input: { path: FILE } },
  { tool: 'edit', input: { path: FILE, old: '41', new: '42' } },
  { tool: 'shell', input: { command: LOOK } },
  { tool: 'finish', input: { summary: 'Mended.', unverified: [] } },
];

async function tryIn(root: string, home: string, assets: string, begin: (step: string) => void): Promise<void> {
  const expect = async (wanted: string) => {
    if ((await readFile(join(root, FILE), 'utf8')) !== wanted) throw new Error(`${FILE} has other bytes.`);
  };
  await writeFile(join(root, FILE), WRONG);
  await writeFile(join(root, 'check.sh'), `echo 1..1\n${CHECK}\n`);
  await commitNewRepository(root, 'Start');
  const model = () => Promise.resolve(replayModel({ implementer: TURNS }, 0));
  // All that runs is written above.
  const api = await openApi(root, { assets, home, attended: false, model, approved: ['run without a sandbox', LOOK] });
  try {
    begin('run');
    const brief = { goal: 'Mend the answer.', checks: ['sh check.sh'], noModel: true };
    const { id, verdict, proof, reasons } = await (await api.run({ brief })).done;
    if (verdict !== 'clear' || proof !== 'proven')
      throw new Error(`Its verdict is ${verdict}, and its proof is ${proof}. ${reasons.join(' ')}`);
    begin('accept');
    await api.accept({ id });
    await expect(RIGHT);
    begin('roll back');
    await api.rollback({ id });
    await expect(WRONG);
  } finally {
    await api.close();
  }
}

/** One whole task with a scripted model, in a repository of its own. Its state lies where real state does. */
export async function trialTask(assets: string): Promise<Diagnosis[]> {
  const root = makeTempFolder();
  const state = { name: 'State folder', ok: true, detail: stateHome(), fix: null };
  let [step, home] = ['set up', ''];
  try {
    await mkdir(stateHome(), { recursive: true, mode: 0o700 });
    home = await mkdtemp(join(stateHome(), 'doctor-'));
    await tryIn(root, home, assets, (next) => (step = next));
    const detail = 'A trial fix, with a scripted model, was made, proven, accepted and rolled back.';
    return [state, { name: 'Task', ok: true, detail, fix: null }];
  } catch (error) {
    if (!home) {
      const fix = 'Make it writable, or name another folder in COUNTERSIGN_HOME.';
      return [{ ...state, ok: false, detail: `${stateHome()} cannot be written: ${messageOf(error)}.`, fix }];
    }
    const fix = 'Mend any failure above. If there is none, paste this report into a bug.';
    return [state, { name: 'Task', ok: false, detail: `A trial fix did not ${step}: ${messageOf(error)}`, fix }];
  } finally {
    removeTempFolder(root);
    if (home) await rm(home, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}
