import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Api } from '../api/client.ts';
import { APPROVE_PLAN } from '../record/audit.ts';
import { openApi } from '../api/connect.ts';
import { modelFromEnvironment } from './models.ts';
import type { RoundOptions } from './options.ts';
import { personIsThere, tell } from './terminal.ts';

/** The built `cli.js` stands beside the other assets. */
export const ASSETS = dirname(fileURLToPath(import.meta.url));

/** Opens the repository around the current folder for the time of `work`. */
export async function withApi<T>(work: (api: Api) => Promise<T>, options: RoundOptions = {}): Promise<T> {
  const api = await openApi(process.cwd(), {
    assets: ASSETS,
    attended: personIsThere(),
    approved: [...(options.approve ?? []), ...(options.approvePlan ? [APPROVE_PLAN] : [])],
    waitOnOverlap: options.wait,
    model: modelFromEnvironment,
    onRecovery: tell,
  });
  try {
    if (options.trustPolicy) await api.trustPolicy({ hash: options.trustPolicy });
    return await work(api);
  } finally {
    await api.close();
  }
}
