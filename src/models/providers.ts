import { anthropicModel, anthropicOffers } from './anthropic.ts';
import type { Connection } from './connection.ts';
import type { Model, Offer } from './model.ts';
import { openaiModel, openaiOffers } from './openai/provider.ts';

interface HttpProvider {
  /** With no `id`, its default model. */
  open(connection: Connection & { id?: string }): Model | Promise<Model>;
  /** The models that the endpoint offers now. It also shows whether the key is good. */
  offers(connection: Connection): Promise<Offer[]>;
}

/** The providers that both faces have. The editor adds its own models. */
export const HTTP_PROVIDERS = {
  anthropic: { open: anthropicModel, offers: anthropicOffers },
  openai: { open: openaiModel, offers: openaiOffers },
} satisfies Record<string, HttpProvider>;
export type HttpProviderName = keyof typeof HTTP_PROVIDERS;
