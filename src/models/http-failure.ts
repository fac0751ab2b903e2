import { parse } from 'jsonc-parser';
import { errnoOf, messageOf } from '../record/failure.ts';
import { shorten } from '../record/text.ts';
import { ModelFailure } from './model.ts';

/** What the errors of both SDKs have in common. */
interface HttpError {
  status?: number;
  headers?: Headers;
  /** The body, or its `error` member. */
  error?: ErrorBody & { error?: ErrorBody };
}
interface ErrorBody {
  message?: unknown;
  code?: unknown;
  type?: unknown;
  /** OpenRouter passes on here what the model's own provider said. */
  metadata?: { raw?: unknown };
  /** Google says here which quota is used up, and how long to wait. */
  details?: unknown;
}

const TOO_LONG = /too long|context[ _](window|length|limit|size)/i;
const NO_QUOTA = /insufficient_quota|credit balance/i;
const DAILY_QUOTA = /"quotaId":"\w*PerDay/;
const FLAGGED = /requires moderation|was flagged/i;
/** One request is over the limit for a whole minute, so no wait helps. */
const OVER_RATE = /^Request too large/i;
const NO_MODEL = /model_not_found|not a valid model|\bmodel\b.*\b(retired|decommissioned|been deprecated)/i;
const BAD_KEY = /API key not valid|pass a valid API key|API_KEY_INVALID/i;
export const OVERLOADED = /overload|at capacity|high demand|temporarily unavailable/i;
const NO_TOOLS = /not support tool|support tool use|--jinja|--enable-auto-tool-choice/i;

export function deepestCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? deepestCause(error.cause) : error;
}

/** Google wraps its error in a list, which the SDKs pass on as text or as it is. */
export function bodyOf(error: unknown): ErrorBody | undefined {
  const { error: outer } = (error ?? {}) as HttpError;
  const listed = /^\d+ (\[[^]*\])\s*$/.exec(messageOf(error))?.[1];
  const given = listed ? (parse(listed) as HttpError['error']) : outer;
  const first = Array.isArray(given) ? (given[0] as HttpError['error']) : given;
  return first?.error ?? first;
}

/** Names what went wrong with a request. `model` is absent for a request that lists them. */
export function httpFailure(
  error: unknown,
  { baseURL, apiKey, keyName = 'the API key' }: { baseURL: string; apiKey: string; keyName?: string },
  model?: string,
): ModelFailure {
  const { host } = new URL(baseURL);
  const { status: sent, headers } = (error ?? {}) as HttpError;
  const body = bodyOf(error);
  const details = JSON.stringify(body?.details ?? null);
  // An error in mid-stream has no status of its own, and OpenRouter gives one as its code.
  const status = sent ?? (typeof body?.code === 'number' ? body.code : undefined);
  const cause = deepestCause(error);
  const own = typeof body?.message === 'string' ? body.message : messageOf(cause) || (errnoOf(cause) ?? 'no reason');
  const raw = body?.metadata?.raw;
  const words = raw ? `${own}: ${typeof raw === 'string' ? raw : JSON.stringify(raw)}` : own;
  // Some servers repeat the key that they reject.
  const masked = apiKey.length < 8 ? words : words.replaceAll(apiKey, '[key]');
  const said = shorten(masked.replace(/\s+/g, ' ').trim().replace(/\.$/, ''), 400);
  const signs = `${String(body?.code)} ${String(body?.type)} ${said}`;

  if (status === 402 || NO_QUOTA.test(signs))
    return new ModelFailure(
      'quota-exceeded',
      `Your quota at ${host} is used up (${said}). Add credit, or choose another provider.`,
    );
  if (status === 429 && DAILY_QUOTA.test(details))
    return new ModelFailure(
      'quota-exceeded',
      `Your daily quota at ${host} is used up (${said}). Go on tomorrow, or choose another model.`,
    );
  if (status === 403 && FLAGGED.test(said))
    return new ModelFailure(
      'model-error',
      `${host} refused the content of the request (${said}). Choose another model.`,
    );
  if (status === 401 || status === 403 || BAD_KEY.test(signs)) {
    const fault = apiKey ? `rejected ${keyName}` : 'needs an API key';
    return new ModelFailure('key-rejected', `${host} ${fault} (${said}). Set a valid key and try again.`);
  }
  if (NO_TOOLS.test(said))
    return new ModelFailure('no-tools', `${model} at ${host} cannot call tools (${said}). Choose a model that can.`);
  if (status === 404 && /^Resource not found$/i.test(said))
    return new ModelFailure(
      'unknown-model',
      `${host} has nothing at that path (${said}). Correct the base URL. Azure's ends in /openai/v1.`,
    );
  if (status === 404 && /use case details/i.test(said))
    return new ModelFailure('unknown-model', `${host} does not offer ${model} to you yet: ${said}.`);
  if (status === 400 && /inference profile/i.test(said))
    return new ModelFailure(
      'unknown-model',
      `${host} takes ${model} only through an inference profile, whose id starts with a region, as in global.${model} (${said}).`,
    );
  if (status === 404 || status === 410 || (status === 400 && NO_MODEL.test(signs))) {
    const message = model
      ? `${host} has no model ${model} (${said}). It may be retired or misspelled. Choose one that is offered, or correct the base URL.`
      : `${host} lists no models (${said}). Correct the base URL.`;
    return new ModelFailure('unknown-model', message);
  }
  const retryAfterMs = pauseOf(headers?.get('retry-after') ?? /"retryDelay":"([\d.]+)s/.exec(details)?.[1] ?? '');
  if ((status === 429 && !OVER_RATE.test(said)) || (status === undefined && /rate_limit|throttl/i.test(signs)))
    return new ModelFailure('rate-limited', `${host} is limiting requests (${said}).`, { retryAfterMs });
  if (status === 413 || status === 429 || TOO_LONG.test(signs))
    return new ModelFailure('too-long', `The conversation is too long for ${model} (${said}).`);
  if (['ECONNREFUSED', 'ENOTFOUND'].includes(errnoOf(cause) ?? '')) {
    const next = 'Check that it runs, and that the base URL and the proxy are right';
    return new ModelFailure('model-unavailable', `${host} cannot be reached (${said}). ${next}.`);
  }
  // A dropped socket, a stall and an error event in mid-stream all come with no status.
  if (status === undefined || status === 408 || status >= 500) {
    const isOverloaded = status === 503 || status === 529 || OVERLOADED.test(signs);
    const message = `${host} did not complete the request (${said}).`;
    return new ModelFailure('model-unavailable', message, { retryAfterMs, isOverloaded });
  }
  return new ModelFailure('model-error', `${host} refused the request with HTTP ${status} (${said}).`);
}

/** `Retry-After` is a number of seconds or a date. */
function pauseOf(header: string): number | undefined {
  const pause = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return pause >= 0 ? pause : undefined;
}
