import { stateHome } from '../base/state-home.ts';
import type { Connection } from '../models/connection.ts';
import type { Model } from '../models/model.ts';
import { readPrices } from '../models/prices.ts';
import { awsProfileRegion, HTTP_PROVIDERS, type HttpProviderName } from '../models/providers.ts';
import { Failure } from '../record/failure.ts';
import type { ModelChoice, Provider } from '../record/model-choice.ts';

const SET_UP = {
  anthropic: 'ANTHROPIC_API_KEY',
  openai: 'OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key',
  bedrock: 'AWS_REGION, or name in AWS_PROFILE a profile that exists and has a region',
  vertex: 'CLOUD_ML_REGION and ANTHROPIC_VERTEX_PROJECT_ID',
};

const variable = (name: string) => process.env[name]?.trim() || undefined;

function keyIn(...names: string[]): Pick<Connection, 'apiKey' | 'keyName'> {
  const keyName = names.find(variable);
  return { keyName, apiKey: keyName && variable(keyName) };
}

async function fromEnvironment(provider: HttpProviderName): Promise<Connection | undefined> {
  switch (provider) {
    case 'anthropic': {
      // The SDK sends either as a bearer token.
      const key = keyIn('ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN');
      return key.apiKey ? { ...key, baseURL: variable('ANTHROPIC_BASE_URL') } : undefined;
    }
    case 'openai': {
      const [key, baseURL] = [keyIn('OPENAI_API_KEY'), variable('OPENAI_BASE_URL')];
      return (key.apiKey ?? baseURL) ? { ...key, baseURL } : undefined;
    }
    case 'bedrock': {
      const region = variable('AWS_REGION') ?? variable('AWS_DEFAULT_REGION') ?? (await awsProfileRegion());
      const [key, baseURL] = [keyIn('AWS_BEARER_TOKEN_BEDROCK'), variable('ANTHROPIC_BEDROCK_BASE_URL')];
      return region ? { region, ...key, baseURL } : undefined;
    }
    case 'vertex': {
      const [region, project] = [variable('CLOUD_ML_REGION'), variable('ANTHROPIC_VERTEX_PROJECT_ID')];
      return region && project ? { region, project, baseURL: variable('ANTHROPIC_VERTEX_BASE_URL') } : undefined;
    }
  }
}

/** With no provider named, the first whose variables are set. A cloud's are set for much else, so it must be named. */
export async function connectionFor(named?: Provider): Promise<{ provider: HttpProviderName; connection: Connection }> {
  if (named === 'vscode')
    throw new Failure('usage', 'no-provider', "This task uses the editor's models. Go on with it in the editor.");
  const candidates = named ? [named] : (['anthropic', 'openai'] as const);
  for (const provider of candidates) {
    const found = await fromEnvironment(provider);
    if (found) return { provider, connection: { ...found, prices: await readPrices(stateHome()) } };
  }
  throw new Failure(
    'usage',
    'no-key',
    `${named === 'bedrock' || named === 'vertex' ? `The provider ${named} is not set up` : 'There is no API key'}. Set ${candidates.map((provider) => SET_UP[provider]).join(', or ')}. ` +
      (named ? '' : 'For Claude in a cloud, add --provider bedrock or vertex. ') +
      'Without one, start a review or a run with --no-model or --reviewer-agent, and name an outside agent to implement: --agent or --agent-command.',
  );
}

export async function modelFromEnvironment(choice: ModelChoice): Promise<Model> {
  const { provider, connection } = await connectionFor(choice.provider);
  return HTTP_PROVIDERS[provider].open({ ...connection, id: choice.model });
}
