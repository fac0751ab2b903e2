import Anthropic from '@anthropic-ai/sdk';
import { claudeModel } from './claude/messages.ts';
import { connect, type Connection, LISTING_MS } from './connection.ts';
import { httpFailure } from './http-failure.ts';
import type { Model, Offer } from './model.ts';
import { priceOf } from './prices.ts';

const DEFAULT_MODEL = 'claude-sonnet-5-6';
const DEFAULT_BASE_URL = 'https://api.anthropic.com';

function open(connection: Connection) {
  const options = connect(connection, DEFAULT_BASE_URL);
  return { options, client: new Anthropic({ ...options, streamIdleTimeout: options.timeout, openTelemetry: false }) };
}

export async function anthropicOffers(connection: Connection): Promise<Offer[]> {
  const signal = AbortSignal.timeout(LISTING_MS);
  const { options, client } = open(connection);
  const offers: Offer[] = [];
  try {
    for await (const { id, display_name, lifecycle, retires_at } of client.models.list({ limit: 1000 }, { signal })) {
      if (lifecycle === 'retired') continue;
      const note = retires_at
        ? `retires on ${retires_at.slice(0, 10)}`
        : lifecycle === 'deprecated'
          ? lifecycle
          : undefined;
      offers.push({ id, name: display_name, price: priceOf(id, connection.prices), note });
    }
  } catch (error) {
    throw httpFailure(signal.aborted ? signal.reason : error, options);
  }
  return offers;
}

export function anthropicModel(connection: Connection & { id?: string }): Model {
  const id = connection.id || DEFAULT_MODEL;
  const { options, client } = open(connection);
  const explain = (error: unknown) => httpFailure(error, options, id);
  const price = priceOf(id, connection.prices);
  return claudeModel(client, { provider: 'anthropic', id, price, secrets: [options.apiKey], explain });
}
