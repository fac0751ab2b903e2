import OpenAI from 'openai';
import * as z from 'zod';
import { Failure } from '../../record/failure.ts';
import { nameSome } from '../../record/text.ts';
import { connect, type Connection, isLoopback, LISTING_MS, OPENAI_URL } from '../connection.ts';
import { httpFailure } from '../http-failure.ts';
import { type Model, ModelFailure, type ModelReply, type ModelRequest, type Offer } from '../model.ts';
import { priceOf } from '../prices.ts';
import { chatCompletions } from './chat.ts';
import { readResponse, toResponsesBody } from './responses.ts';

/** OpenAI lists these beside its chat models, with nothing but the name to tell them apart. */
const NOT_FOR_CHAT = /embed|whisper|\btts\b|dall-e|moderation|transcribe|realtime|gpt-image/;

/** OpenAI and Azure OpenAI, whose current models take tools only through Responses. */
const HAS_RESPONSES = /(^|\.)api\.openai\.com$|\.(openai|cognitiveservices)\.azure\.(com|us)$/;
const NAMES_RESPONSES = /\/responses\b|Responses API/;

const perMillion = z.coerce
  .number()
  .nonnegative()
  .transform((perToken) => Number((perToken * 1e6).toPrecision(6)));

/** All but `id` is OpenRouter's. */
const Listed = z.object({
  id: z.string(),
  name: z.string().optional().catch(undefined),
  supported_parameters: z.array(z.string()).optional().catch(undefined),
  pricing: z
    .object({
      prompt: perMillion,
      completion: perMillion,
      input_cache_read: perMillion.optional(),
      input_cache_write: perMillion.optional(),
    })
    .transform(
      ({ prompt, completion, input_cache_read: cacheRead = prompt, input_cache_write: cacheWrite = prompt }) => ({
        input: prompt,
        output: completion,
        cacheRead,
        cacheWrite: Math.max(prompt, cacheWrite),
      }),
    )
    .optional()
    .catch(undefined),
});

function open(connection: Connection) {
  const options = connect(connection, OPENAI_URL);
  // The SDK insists on a key, and would look in the environment for one.
  const keyless = options.apiKey ? {} : { apiKey: 'none', defaultHeaders: { authorization: null } };
  return { options, client: new OpenAI({ ...options, adminAPIKey: null, ...keyless }) };
}

export async function openaiOffers(connection: Connection): Promise<Offer[]> {
  const signal = AbortSignal.timeout(LISTING_MS);
  const { options, client } = open(connection);
  const page = await client.get('/models', { signal }).catch((error: unknown) => {
    throw httpFailure(signal.aborted ? signal.reason : error, options);
  });
  // Ollama gives null until a model is pulled.
  const listed = z.object({ data: z.array(Listed).nullable() }).safeParse(page).data;
  if (!listed) {
    const message = `${options.baseURL} does not answer with a list of models. Correct the base URL; it usually ends in /v1.`;
    throw new Failure('usage', 'bad-endpoint', message);
  }
  return (listed.data ?? [])
    .filter(({ id, supported_parameters: takes }) => takes?.includes('tools') ?? !NOT_FOR_CHAT.test(id))
    .map(({ id, name, pricing }) => ({ id, name, price: priceOf(id, connection.prices, pricing) }));
}

/** With no `id`, the server's only model. */
export async function openaiModel(connection: Connection & { id?: string }): Promise<Model> {
  const { options, client } = open(connection);
  const { hostname } = new URL(options.baseURL);
  const { id, price } = await offerFor(connection, hostname);
  const chat = chatCompletions(client, id);
  let usesResponses = HAS_RESPONSES.test(hostname);
  let reasons = true;

  /** A refusal costs nothing, so we learn from it what the server and the model take. */
  async function respond(request: ModelRequest): Promise<ModelReply> {
    const { signal } = request;
    const sent = { usesResponses, reasons };
    try {
      if (!usesResponses) return await chat(request);
      return await readResponse(
        await client.responses.create(toResponsesBody(id, request, reasons), { signal }),
        request,
      );
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ModelFailure) throw error;
      const refusal =
        error instanceof OpenAI.APIError && [400, 404].includes(Number(error.status))
          ? JSON.stringify(error.error)
          : '';
      if (!sent.usesResponses && NAMES_RESPONSES.test(refusal)) usesResponses = true;
      else if (sent.usesResponses && sent.reasons && /encrypted.content is not supported/i.test(refusal))
        reasons = false;
      else throw httpFailure(error, options, id);
      return respond(request);
    }
  }

  return {
    provider: 'openai',
    id,
    endpoint: options.baseURL,
    price,
    // Most hosted models do. A local one has a small context, and is slow to reach a high limit.
    thinks: !isLoopback(options.baseURL),
    secrets: options.apiKey ? [options.apiKey] : [],
    respond,
  };
}

async function offerFor(connection: Connection & { id?: string }, hostname: string): Promise<Offer> {
  const { id, prices } = connection;
  if (id) {
    // OpenRouter, also behind a gateway, names models as vendor/model and lists their prices. A gateway may list nothing.
    const listing = id.includes('/') ? openaiOffers(connection) : Promise.resolve([]);
    const offers = await (hostname === 'openrouter.ai' ? listing : listing.catch(() => []));
    return offers.find((offer) => offer.id === id) ?? { id, price: priceOf(id, prices) };
  }
  const [first, ...others] = await openaiOffers(connection);
  if (first && !others.length) return first;
  const message = first
    ? `No model is chosen, and ${hostname} offers several: ${nameSome([first, ...others].map((offer) => offer.id))}. Choose one, with --model on the command line.`
    : `${hostname} offers no chat model. Load one there first.`;
  throw new Failure('usage', 'no-model', message);
}
