import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { Failure } from '../../record/failure.ts';
import type { Connection } from '../connection.ts';
import type { Model, Offer } from '../model.ts';
import { cloudPriceOf } from '../prices.ts';
import { CLOUD_MODELS, cloudFailure, cloudOptions, regionOf } from './cloud.ts';
import { claudeModel } from './messages.ts';

const HOW_TO_LOG_IN =
  'Run `gcloud auth application-default login`, and check that the model is enabled in your project';

const priceAt = (id: string, { prices, region }: Connection) => cloudPriceOf(id, prices, region === 'global');

export function vertexOffers(connection: Connection): Offer[] {
  regionOf(connection, 'global');
  return CLOUD_MODELS.map((id) => ({ id, price: priceAt(id, connection) }));
}

function hostOf(region: string): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  return ['us', 'eu'].includes(region)
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}

export function vertexModel(connection: Connection & { id?: string }): Model {
  const id = connection.id || CLOUD_MODELS[0]!;
  const [region, projectId] = [regionOf(connection, 'global'), connection.project];
  if (!projectId) throw new Failure('usage', 'bad-endpoint', 'Vertex needs the id of your Google Cloud project.');
  const { options } = cloudOptions(connection, `https://${hostOf(region)}/v1`);
  return claudeModel(new AnthropicVertex({ ...options, region, projectId }), {
    provider: 'vertex',
    id,
    price: priceAt(id, connection),
    secrets: [],
    explain: (error) => cloudFailure(error, { ...options, apiKey: '' }, id, HOW_TO_LOG_IN),
  });
}
