import { readFile } from 'node:fs/promises';
import { homedir, release } from 'node:os';
import { version } from '../../package.json';
import { platform } from '../base/platform.ts';
import { createRedactor } from '../policy/redact.ts';
import { gitVersion } from '../git/version.ts';
import { messageOf } from '../record/failure.ts';
import { bubblewrapVersion, type Diagnosis, examineSandbox } from '../sandbox/doctor.ts';
import { RUN_DOCTOR } from '../sandbox/run.ts';
import { trialTask } from './trial-task.ts';

const OLDEST_GIT = { major: 2, minor: 34 };

/** Tries what a task needs of this machine, and says how to mend what fails. */
export async function doctor(assets: string, editor?: string): Promise<Diagnosis[]> {
  const rows = [await examineSystem(editor), await examineGit(), ...(await examineSandbox(assets))];
  rows.push(...(await trialTask(assets)));
  return forSharing(rows.map((row) => ({ ...row, detail: row.detail.replaceAll(` ${RUN_DOCTOR}`, '') })));
}

async function examineSystem(editor: string | undefined): Promise<Diagnosis> {
  const { electron, node } = process.versions;
  const osRelease = await readFile('/etc/os-release', 'utf8').catch(() => '');
  const parts = [
    `Countersign ${version} on ${platform().name} ${release()} ${process.arch}`,
    /^PRETTY_NAME="?([^"\n]+)/m.exec(osRelease)?.[1],
    editor,
    electron ? `Electron ${electron}` : `Node ${node}`,
    await bubblewrapVersion(),
  ];
  return { name: 'System', ok: true, detail: `${parts.filter(Boolean).join(', ')}.`, fix: null };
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
