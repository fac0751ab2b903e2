import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Api } from '../api/client.ts';
import { openApi } from '../api/connect.ts';
import { Failure } from '../record/failure.ts';

/** The core as an agent gets it: no decision, nobody to ask, and no model, though the host's key may be in the environment. */
export function openAsAgent(folder: string): Promise<Api> {
  return openApi(folder, {
    assets: dirname(fileURLToPath(import.meta.url)),
    attended: false,
    isAgent: true,
    model: () => Promise.reject(new Failure('refused', 'person-only', 'Only a person can ask for a model review.')),
  });
}
