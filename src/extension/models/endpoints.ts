import type * as vscode from 'vscode';
import { stateHome } from '../../base/state-home.ts';
import { type Connection, OPENAI_URL } from '../../models/connection.ts';
import type { Model, Offer } from '../../models/model.ts';
import { readPrices } from '../../models/prices.ts';
import { HTTP_PROVIDERS, type HttpProviderName } from '../../models/providers.ts';
import { Failure } from '../../record/failure.ts';
import { type ModelChoice, Provider } from '../../record/model-choice.ts';
import { editorModel, editorOffers } from './language-model.ts';
import { withCopilotNotice } from './copilot-notice.ts';
import { BASE_URL_SETTING, baseUrlOf, cloudOf, type KeyedProvider } from './settings.ts';

export const PROVIDER_TITLES: Record<Provider, string> = {
  anthropic: 'Anthropic',
  openai: 'OpenAI-compatible server',
  bedrock: 'Amazon Bedrock',
  vertex: 'Google Vertex AI',
  vscode: "The editor's models",
};

const VENDOR_URLS = { anthropic: 'https://api.anthropic.com', openai: OPENAI_URL };

interface Entered {
  server: string | undefined;
  key: string;
}

/** Where the settings lead now. */
export const serverOf = (provider: KeyedProvider) => baseUrlOf(provider) ?? VENDOR_URLS[provider];

const isSameServer = (one: string | undefined, other: string) => one?.replace(/\/+$/, '') === other.replace(/\/+$/, '');

/** The providers as this user has set them up. Keys live in secret storage, and nowhere else. */
export class Endpoints {
  private readonly secrets: vscode.SecretStorage;
  private readonly state: vscode.Memento;

  constructor({ secrets, globalState }: vscode.ExtensionContext) {
    this.secrets = secrets;
    this.state = globalState;
  }

  /** The server that was set up, and its key, which is empty if it needs none. */
  private async entered(provider: KeyedProvider): Promise<Entered | undefined> {
    const stored = await this.secrets.get(`${provider}-api-key`);
    if (!stored) return undefined;
    if (stored.startsWith('{')) return JSON.parse(stored) as Entered;
    // The first release kept an Anthropic key by itself. With no address to read, only the vendor's own is known by its look.
    const server = baseUrlOf(provider) ?? (stored.startsWith('sk-ant-') ? VENDOR_URLS.anthropic : undefined);
    if (server) await this.saveKey(provider, stored, server);
    return { server, key: stored };
  }

  /** A key goes only to the server that it was entered for. */
  async keyOf(provider: KeyedProvider, baseURL = baseUrlOf(provider)): Promise<string | undefined> {
    const entered = await this.entered(provider);
    return isSameServer(entered?.server, baseURL ?? VENDOR_URLS[provider]) ? entered?.key || undefined : undefined;
  }

  async saveKey(provider: KeyedProvider, key: string, server = serverOf(provider)): Promise<void> {
    await this.secrets.store(`${provider}-api-key`, JSON.stringify({ server, key }));
  }

  async clearKey(provider: KeyedProvider): Promise<void> {
    await this.secrets.delete(`${provider}-api-key`);
  }

  /** Also while its address cannot be read, so that no other provider takes its place and gets the code. */
  async isSetUp(provider: Provider): Promise<boolean> {
    if (provider === 'vscode') return (await editorOffers()).length > 0;
    if (provider === 'bedrock' || provider === 'vertex') return cloudOf(provider).region !== undefined;
    return Boolean((await this.entered(provider)) ?? (provider === 'openai' && baseUrlOf(provider)));
  }

  /** The first that is set up. So the editor's models are the default while there is no key. */
  async defaultProvider(): Promise<Provider | undefined> {
    for (const provider of Provider.options) if (await this.isSetUp(provider)) return provider;
    return undefined;
  }

  /** `trial` stands in for the saved server and key. */
  async offers(provider: Provider, trial?: Connection): Promise<Offer[]> {
    if (provider === 'vscode') return editorOffers(await readPrices(stateHome()));
    return HTTP_PROVIDERS[provider].offers(await this.connection(provider, trial));
  }

  async open({ provider: named, model: id }: ModelChoice): Promise<Model> {
    const provider = named ?? (await this.defaultProvider());
    if (provider === 'vscode')
      return withCopilotNotice(await editorModel({ id, prices: await readPrices(stateHome()) }), this.state);
    if (!provider || !(await this.isSetUp(provider)))
      throw new Failure('usage', 'no-key', 'This needs a model, and no API key is set. Set up a model to go on.');
    return HTTP_PROVIDERS[provider].open({ ...(await this.connection(provider)), id });
  }

  private async connection(provider: HttpProviderName, trial?: Connection): Promise<Connection> {
    const prices = await readPrices(stateHome());
    // The editor makes the global `fetch` follow its proxy settings and the system's certificates.
    if (trial) return { ...trial, prices, fetch };
    if (provider === 'bedrock' || provider === 'vertex') return { ...cloudOf(provider), prices, fetch };
    const [entered, baseURL] = [await this.entered(provider), baseUrlOf(provider)];
    // Another OpenAI-compatible server that the settings name may need no key.
    if (entered && !isSameServer(entered.server, serverOf(provider)) && !(provider === 'openai' && baseURL))
      throw otherServer(provider, entered);
    return { apiKey: await this.keyOf(provider), prices, baseURL, fetch };
  }
}

function otherServer(provider: KeyedProvider, { server }: Entered): Failure {
  const setting = `countersign.${BASE_URL_SETTING[provider]}`;
  const now = baseUrlOf(provider) ? `${setting} is ${baseUrlOf(provider)}` : `this window reads no ${setting}`;
  const was = server ? `was entered for ${server}` : 'was entered for a server that is not on record';
  const next = server ? `Set ${setting} to that address here, or set` : 'Set';
  return new Failure(
    'usage',
    'other-endpoint',
    `Nothing was sent: your key ${was}, and ${now}. ${next} up a model again.`,
  );
}
