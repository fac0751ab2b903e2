import { stateHome } from '../base/state-home.ts';
import type { Connection } from '../models/connection.ts';
import type { Model } from '../models/model.ts';
import { readPrices } from '../models/prices.ts';
import { HTTP_PROVIDERS, type HttpProviderName } from '../models/providers.ts';
import { Failure } from '../record/failure.ts';
import type { ModelChoice, Provider } from '../record/model-choice.ts';

const SET_UP = {
  anthropic: 'ANTHROPIC_API_KEY',
  openai: 'OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key',
};

function fromEnvironment(provider: HttpProviderName): Connection | undefined {
  const prefix = provider.toUpperCase();
  const [apiKey, baseURL] = ['API_KEY', 'BASE_URL'].map((name) => process.env[`${prefix}_${name}`]?.trim());
  return apiKey || (provider === 'openai' && baseURL) ? { apiKey, baseURL } : undefined;
}

/** With no provider named, the first whose variables are set. */
export async function connectionFor(named?: Provider): Promise<{ provider: HttpProviderName; connection: Connection }> {
  if (named === 'vscode')
    throw new Failure('usage', 'no-provider', "This task uses the editor's models. Go on with it in the editor.");
  const candidates = named ? [named] : (['anthropic', 'openai'] as const);
  for (const provider of candidates) {
    const found = fromEnvironment(provider);
    if (found) return { provider, connection: { ...found, prices: await readPrices(stateHome()) } };
  }
  throw new Failure(
    'usage',
    'no-key',
    `There is no API key. Set ${candidates.map((provider) => SET_UP[provider]).join(', or ')}. ` +
      'Without one, start a review or a run with --no-model, and name an outside agent to implement: --agent or --agent-command.',
  );
}

export async function modelFromEnvironment(choice: ModelChoice): Promise<Model> {
  const { provider, connection } = await connectionFor(choice.provider);
  return HTTP_PROVIDERS[provider].open({ ...connection, id: choice.model });
}
