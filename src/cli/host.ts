import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { APPROVE_PLAN } from '../record/audit.ts';
import { Supervisor } from '../supervisor/supervisor.ts';
import { modelFromEnvironment } from './models.ts';
import type { RoundOptions } from './options.ts';
import { personIsThere, tell } from './terminal.ts';

/** The built `cli.js` stands beside the other assets. */
export const ASSETS = dirname(fileURLToPath(import.meta.url));

/** Opens the repository around the current folder for the time of `work`. */
export async function withSupervisor<T>(
  work: (supervisor: Supervisor) => Promise<T>,
  options: RoundOptions = {},
): Promise<T> {
  const supervisor = await Supervisor.open(process.cwd(), {
    assets: ASSETS,
    attended: personIsThere(),
    approved: [...(options.approve ?? []), ...(options.approvePlan ? [APPROVE_PLAN] : [])],
    waitOnOverlap: options.wait,
    model: modelFromEnvironment,
    onRecovery: tell,
  });
  try {
    if (options.trustPolicy) await supervisor.trustPolicy(options.trustPolicy);
    return await work(supervisor);
  } finally {
    await supervisor.close();
  }
}
