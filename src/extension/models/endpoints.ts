import type * as vscode from 'vscode';
import { stateHome } from '../../base/state-home.ts';
import { type Connection, OPENAI_URL } from '../../models/connection.ts';
import type { Model, Offer } from '../../models/model.ts';
import { readPrices } from '../../models/prices.ts';
import { HTTP_PROVIDERS, type HttpProviderName } from '../../models/providers.ts';
import { Failure } from '../../record/failure.ts';
import { type ModelChoice, Provider } from '../../record/model-choice.ts';
import { editorModel, editorOffers } from './language-model.ts';
import { baseUrlOf } from './settings.ts';

export const PROVIDER_TITLES: Record<Provider, string> = {
  anthropic: 'Anthropic',
  openai: 'OpenAI-compatible server',
  vscode: "The editor's models",
};

/** The providers as this user has set them up. Keys live in secret storage, and nowhere else. */
export class Endpoints {
  private readonly secrets: vscode.SecretStorage;

  constructor(secrets: vscode.SecretStorage) {
    this.secrets = secrets;
  }

  /** A key is kept with its server's address, so that a switch of servers does not hand it to the next one. */
  async keyOf(provider: HttpProviderName, baseURL = baseUrlOf(provider)): Promise<string | undefined> {
    const stored = await this.secrets.get(`${provider}-api-key`);
    if (provider === 'anthropic' || !stored) return stored;
    const { server, key } = JSON.parse(stored) as { server: string; key: string };
    return server === (baseURL ?? OPENAI_URL) ? key : undefined;
  }

  /** For the server in the settings. An empty key removes it. */
  async saveKey(provider: HttpProviderName, key: string): Promise<void> {
    const name = `${provider}-api-key`;
    if (!key) return this.secrets.delete(name);
    const server = baseUrlOf(provider) ?? OPENAI_URL;
    return this.secrets.store(name, provider === 'anthropic' ? key : JSON.stringify({ server, key }));
  }

  async isSetUp(provider: Provider): Promise<boolean> {
    if (provider === 'vscode') return (await editorOffers()).length > 0;
    return Boolean((await this.keyOf(provider)) || (provider === 'openai' && baseUrlOf(provider)));
  }

  /** The first that is set up. So the editor's models are the default while there is no key. */
  async defaultProvider(): Promise<Provider | undefined> {
    for (const provider of Provider.options) if (await this.isSetUp(provider)) return provider;
    return undefined;
  }

  /** `trial` stands in for the saved server and key. */
  async offers(provider: Provider, trial?: Connection): Promise<Offer[]> {
    if (provider === 'vscode') return editorOffers(await readPrices(stateHome()));
    return HTTP_PROVIDERS[provider].offers({ ...(await this.connection(provider)), ...trial });
  }

  async open({ provider: named, model: id }: ModelChoice): Promise<Model> {
    const provider = named ?? (await this.defaultProvider());
    if (provider === 'vscode') return editorModel({ id, prices: await readPrices(stateHome()) });
    if (!provider || !(await this.isSetUp(provider)))
      throw new Failure('usage', 'no-key', 'This needs a model, and no API key is set. Set up a model to go on.');
    return HTTP_PROVIDERS[provider].open({ ...(await this.connection(provider)), id });
  }

  private async connection(provider: HttpProviderName): Promise<Connection> {
    const [apiKey, prices] = await Promise.all([this.keyOf(provider), readPrices(stateHome())]);
    // The editor makes the global `fetch` follow its proxy settings and the system's certificates.
    return { apiKey, prices, baseURL: baseUrlOf(provider), fetch };
  }
}
