import type { Dispatcher } from 'undici';
import { Failure } from '../record/failure.ts';
import { lazyImport } from './lazy-import.ts';
import type { Prices } from './prices.ts';

/** How to reach one HTTP endpoint. It comes from the user's environment or settings, never from a repository. */
export interface Connection {
  /** A local server may need none. */
  apiKey?: string;
  /** The variable that holds the key. */
  keyName?: string;
  baseURL?: string;
  /** For Bedrock and Vertex. */
  region?: string;
  /** For Vertex. */
  project?: string;
  /** The user's own prices. */
  prices?: Prices;
  /** The editor's, which follows its proxy settings. Without it, the proxy variables are followed. */
  fetch?: typeof fetch;
  /** A silence this long is a stalled stream. */
  stallMs?: number;
}

export const OPENAI_URL = 'https://api.openai.com/v1';

/** A reasoning model can think for minutes before its first byte. */
export const STALL_MS = 300_000;
/** For a list of models, which a person waits for. */
export const LISTING_MS = 20_000;
/** A model on a CPU reads a long prompt in silence. */
const LOCAL_STALL_MS = 900_000;

export function isLoopback(endpoint: string): boolean {
  return URL.canParse(endpoint) && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(endpoint).hostname);
}

/** What is wrong with a base URL, if anything. It does not repeat the URL, which may hold a secret. */
export function endpointMistake(baseURL: string, example: string): string | undefined {
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL))
    return `The base URL is not an http or https URL. Set one like ${example}.`;
  const { username, password } = new URL(baseURL);
  return username || password ? 'The base URL holds a login. Leave it out, and give it as the API key.' : undefined;
}

/** For a report: the rest of a base URL may hold a secret. */
export function hostOf(baseURL: string | undefined): string {
  if (!baseURL) return "the vendor's own address";
  return (URL.canParse(baseURL) && new URL(baseURL).host) || 'a base URL that is not valid';
}

/** Throws for what no request could be sent with. */
export function checkConnection({ baseURL, apiKey = '' }: Connection, example: string): void {
  const mistake = baseURL === undefined ? undefined : endpointMistake(baseURL, example);
  if (mistake) throw new Failure('usage', 'bad-endpoint', mistake);
  if (!/^[!-~]*$/.test(apiKey)) {
    const message = 'The API key holds spaces or other characters that no key has. Copy it again.';
    throw new Failure('usage', 'key-rejected', message);
  }
}

/** Checks a connection, and gives the options that both SDKs take. */
export function connect(connection: Connection, defaultURL: string) {
  const baseURL = (connection.baseURL?.trim() || defaultURL).replace(/\/+$/, '');
  const apiKey = connection.apiKey?.trim() ?? '';
  checkConnection({ baseURL, apiKey }, defaultURL);
  const local = isLoopback(baseURL);
  const stallMs = connection.stallMs ?? (local ? LOCAL_STALL_MS : STALL_MS);
  return {
    apiKey,
    keyName: connection.keyName,
    baseURL,
    fetch: (local ? undefined : connection.fetch) ?? ownFetch(local, stallMs),
    timeout: stallMs,
    // Retries belong to the admission queue, which backs off for all agents at once.
    maxRetries: 0,
    // Both SDKs log to stdout.
    logLevel: 'off' as const,
  };
}

const loadUndici = lazyImport(() => import('undici'));

/** Node's own `fetch` ignores the proxy variables, and gives up on any silence of five minutes. */
function ownFetch(local: boolean, stallMs: number): typeof fetch {
  let dispatcher: Dispatcher | undefined;
  return async (url, init) => {
    const undici = await loadUndici();
    const limits = { headersTimeout: stallMs, bodyTimeout: stallMs };
    // A proxy's loopback is not this machine's.
    dispatcher ??= local ? new undici.Agent(limits) : new undici.EnvHttpProxyAgent(limits);
    // undici and the DOM declare the same standard types twice.
    return (undici.fetch as unknown as typeof fetch)(url, { ...init, dispatcher } as RequestInit);
  };
}
