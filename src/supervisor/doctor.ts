import { gitVersion } from '../git/version.ts';
import { messageOf } from '../record/failure.ts';
import { type Diagnosis, examineSandbox } from '../sandbox/doctor.ts';

const OLDEST_GIT = { major: 2, minor: 34 };

/** Tries what a task needs of this machine, and says how to mend what fails. */
export async function doctor(assets: string): Promise<Diagnosis[]> {
  return [await examineGit(), ...(await examineSandbox(assets))];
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
