/** What Bedrock and Vertex share. Their SDKs find the person's own cloud credentials, which we never hold. */
import { Failure, messageOf } from '../../record/failure.ts';
import { shorten } from '../../record/text.ts';
import { connect, type Connection } from '../connection.ts';
import { bodyOf, deepestCause, httpFailure } from '../http-failure.ts';
import { ModelFailure } from '../model.ts';

/** Neither service lists its models through this API. */
export const CLOUD_MODELS = ['claude-sonnet-5-6', 'claude-opus-5-6'];

const NO_CREDENTIALS = /credential|\bSSO\b|invalid_grant|reauth/i;

/** The region is part of the host's name, and decides where the code goes. */
export function regionOf({ region = '' }: Connection, example: string): string {
  if (/^[a-z][a-z\d-]*$/.test(region)) return region;
  throw new Failure('usage', 'bad-endpoint', `${JSON.stringify(region)} is no region. Name one such as ${example}.`);
}

export function cloudOptions(connection: Connection, usualURL: string) {
  const { apiKey, ...options } = connect(connection, usualURL);
  return { apiKey, options: { ...options, streamIdleTimeout: options.timeout, openTelemetry: false as const } };
}

export function cloudFailure(
  error: unknown,
  endpoint: { baseURL: string; apiKey: string },
  id: string,
  howToLogIn: string,
) {
  const { status } = error as { status?: number };
  const lacksLogin =
    status === undefined && NO_CREDENTIALS.test(`${messageOf(error)} ${messageOf(deepestCause(error))}`);
  if (!lacksLogin && status !== 401 && status !== 403) return httpFailure(error, endpoint, id);
  const told = bodyOf(error)?.message;
  const words = typeof told === 'string' ? told : messageOf(deepestCause(error));
  const said = shorten(endpoint.apiKey ? words.replaceAll(endpoint.apiKey, '[key]') : words, 400);
  const fault = lacksLogin ? 'No working credentials were found' : `Your credentials give no access to ${id}`;
  return new ModelFailure('key-rejected', `${fault} (${said}). ${howToLogIn}.`);
}
