import type { Connection } from './connection.ts';
import type { Model, Offer } from './model.ts';

interface HttpProvider {
  /** With no `id`, its default model. */
  open(connection: Connection & { id?: string }): Promise<Model>;
  /** The models that the endpoint offers now. It also shows whether the key is good. */
  offers(connection: Connection): Promise<Offer[]>;
}

/** The providers that both faces have. The editor adds its own models. An SDK is slow to load, so it waits. */
export const HTTP_PROVIDERS = {
  anthropic: {
    open: async (connection) => (await import('./anthropic.ts')).anthropicModel(connection),
    offers: async (connection) => (await import('./anthropic.ts')).anthropicOffers(connection),
  },
  openai: {
    open: async (connection) => (await import('./openai/provider.ts')).openaiModel(connection),
    offers: async (connection) => (await import('./openai/provider.ts')).openaiOffers(connection),
  },
} satisfies Record<string, HttpProvider>;
export type HttpProviderName = keyof typeof HTTP_PROVIDERS;
