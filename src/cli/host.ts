import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { anthropicModel } from '../models/anthropic.ts';
import type { Model } from '../models/model.ts';
import { Failure } from '../record/failure.ts';
import type { ModelChoice } from '../record/model-choice.ts';
import { Supervisor } from '../supervisor/supervisor.ts';
import type { RoundOptions } from './options.ts';
import { personIsThere, tell } from './terminal.ts';

/** The built `cli.js` stands beside the other assets. */
export const ASSETS = dirname(fileURLToPath(import.meta.url));

async function modelFromEnvironment({ provider = 'anthropic', model: id }: ModelChoice): Promise<Model> {
  if (provider !== 'anthropic')
    throw new Failure('usage', 'no-provider', `The provider ${provider} is not available. Use anthropic.`);
  const { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseURL } = process.env;
  if (apiKey?.trim()) return anthropicModel({ apiKey, baseURL, id });
  throw new Failure(
    'usage',
    'no-key',
    'There is no API key. Set ANTHROPIC_API_KEY. A review, or a run with --agent-command, also works without one: add --no-model.',
  );
}

/** Opens the repository around the current folder for the time of `work`. */
export async function withSupervisor(
  work: (supervisor: Supervisor) => Promise<void>,
  options: RoundOptions = {},
): Promise<void> {
  const supervisor = await Supervisor.open(process.cwd(), {
    assets: ASSETS,
    attended: personIsThere(),
    approved: options.approve,
    waitOnOverlap: options.wait,
    model: modelFromEnvironment,
    onRecovery: tell,
  });
  try {
    if (options.trustPolicy) await supervisor.trustPolicy(options.trustPolicy);
    await work(supervisor);
  } finally {
    await supervisor.close();
  }
}
