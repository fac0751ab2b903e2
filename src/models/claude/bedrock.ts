import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { loadConfig, NODE_REGION_CONFIG_OPTIONS } from '@smithy/core/config';
import { Failure } from '../../record/failure.ts';
import type { Connection } from '../connection.ts';
import type { Model, Offer } from '../model.ts';
import { cloudPriceOf } from '../prices.ts';
import { CLOUD_MODELS, cloudFailure, cloudOptions, regionOf } from './cloud.ts';
import { claudeModel } from './messages.ts';

const HOW_TO_LOG_IN = 'Log in as for the AWS CLI, or set AWS_BEARER_TOKEN_BEDROCK, and check that the model is enabled';

const priceAt = (id: string, { prices }: Connection) => cloudPriceOf(id, prices, id.startsWith('global.'));

/** The region of the AWS CLI's profile. The library's own default would ask the network for an instance's. */
export function profileRegion(): Promise<string | undefined> {
  return loadConfig<string | undefined>({
    ...NODE_REGION_CONFIG_OPTIONS,
    environmentVariableSelector: () => undefined,
    default: undefined,
  })();
}

/** The inference profiles of the region's own geography come first. */
export function bedrockOffers(connection: Connection): Offer[] {
  const geography = /^(us|eu)-(?!gov)/.exec(regionOf(connection, 'us-east-1'))?.[1];
  return [...(geography ? [geography] : []), 'global'].flatMap((reach) =>
    CLOUD_MODELS.map((model) => `${reach}.anthropic.${model}`).map((id) => ({
      id,
      price: priceAt(id, connection),
      note: reach === 'global' ? 'may run in any region' : undefined,
    })),
  );
}

/** The profile decides where the code is processed, so there is no default. */
export function bedrockModel(connection: Connection & { id?: string }): Model {
  const { id } = connection;
  const awsRegion = regionOf(connection, 'us-east-1');
  if (!id) {
    const message = `No model is chosen for Bedrock. Name an inference profile, such as ${bedrockOffers(connection)[0]!.id}.`;
    throw new Failure('usage', 'no-model', message);
  }
  const { apiKey, options } = cloudOptions(connection, `https://bedrock-runtime.${awsRegion}.amazonaws.com`);
  return claudeModel(new AnthropicBedrock({ ...options, awsRegion, apiKey: apiKey || null }), {
    provider: 'bedrock',
    id,
    price: priceAt(id, connection),
    secrets: apiKey ? [apiKey] : [],
    explain: (error) => cloudFailure(error, { ...options, apiKey }, id, HOW_TO_LOG_IN),
  });
}
