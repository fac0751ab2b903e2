import type { Connection } from './connection.ts';
import { lazyImport } from './lazy-import.ts';
import type { Model, Offer } from './model.ts';

interface HttpProvider {
  /** With no `id`, its default model. */
  open(connection: Connection & { id?: string }): Promise<Model>;
  /** The models that the endpoint offers now. It also shows whether the key is good. */
  offers(connection: Connection): Promise<Offer[]>;
}

const loadAnthropic = lazyImport(() => import('./anthropic.ts'));
const loadOpenai = lazyImport(() => import('./openai/provider.ts'));
const loadBedrock = lazyImport(() => import('./claude/bedrock.ts'));
const loadVertex = lazyImport(() => import('./claude/vertex.ts'));

export const awsProfileRegion = async () => (await loadBedrock()).profileRegion();

/** The providers that both front ends have. The editor adds its own models. */
export const HTTP_PROVIDERS = {
  anthropic: {
    open: async (connection) => (await loadAnthropic()).anthropicModel(connection),
    offers: async (connection) => (await loadAnthropic()).anthropicOffers(connection),
  },
  openai: {
    open: async (connection) => (await loadOpenai()).openaiModel(connection),
    offers: async (connection) => (await loadOpenai()).openaiOffers(connection),
  },
  bedrock: {
    open: async (connection) => (await loadBedrock()).bedrockModel(connection),
    offers: async (connection) => (await loadBedrock()).bedrockOffers(connection),
  },
  vertex: {
    open: async (connection) => (await loadVertex()).vertexModel(connection),
    offers: async (connection) => (await loadVertex()).vertexOffers(connection),
  },
} satisfies Record<string, HttpProvider>;
export type HttpProviderName = keyof typeof HTTP_PROVIDERS;
