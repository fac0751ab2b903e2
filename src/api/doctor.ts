import { homedir, release } from 'node:os';
import { version } from '../../package.json';
import { platform } from '../base/platform.ts';
import { createRedactor } from '../policy/redact.ts';
import { gitVersion } from '../git/version.ts';
import { messageOf } from '../record/failure.ts';
import { type Diagnosis, examineSandbox } from '../sandbox/doctor.ts';
import { trialTask } from './trial-task.ts';

const OLDEST_GIT = { major: 2, minor: 34 };

/** Tries what a task needs of this machine, and says how to mend what fails. */
export async function doctor(assets: string): Promise<Diagnosis[]> {
  const host = process.versions.electron ? `Electron ${process.versions.electron}` : `Node ${process.versions.node}`;
  const detail = `Countersign ${version} on ${platform().name} ${release()} ${process.arch}, in ${host}.`;
  const system = { name: 'System', ok: true, detail, fix: null };
  return forSharing([system, await examineGit(), ...(await examineSandbox(assets)), await trialTask(assets)]);
}

/** Without secrets and the name of the home folder, so that the report can be pasted into a bug. */
export function forSharing(rows: Diagnosis[]): Promise<Diagnosis[]> {
  const redactor = createRedactor();
  const home = homedir().length > 1 ? homedir() : '~';
  return Promise.all(
    rows.map(async (row) => ({ ...row, detail: await redactor.text(row.detail.replaceAll(home, '~')) })),
  );
}

async function examineGit(): Promise<Diagnosis> {
  const fix = `Install git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later.`;
  try {
    const { major, minor } = await gitVersion();
    const ok = major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor);
    return { name: 'Git', ok, detail: `Version ${major}.${minor}.`, fix: ok ? null : fix };
  } catch (error) {
    return { name: 'Git', ok: false, detail: messageOf(error), fix };
  }
}
