import OpenAI from 'openai';
import * as z from 'zod';
import { Failure } from '../../record/failure.ts';
import { nameSome } from '../../record/text.ts';
import { connect, type Connection, LISTING_MS, OPENAI_URL } from '../connection.ts';
import { httpFailure } from '../http-failure.ts';
import { type Model, ModelFailure, type ModelRequest, type Offer } from '../model.ts';
import { priceOf } from '../prices.ts';
import { asCall, callFormat } from './forced-call.ts';
import { Ollama } from './ollama.ts';
import { readReply } from './reply.ts';
import { type Body, OutputLimit, toBody } from './request.ts';

/** OpenAI lists these beside its chat models, with nothing but the name to tell them apart. */
const NOT_FOR_CHAT = /embed|whisper|\btts\b|dall-e|moderation|transcribe|realtime|gpt-image/;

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
    .object({ prompt: perMillion, completion: perMillion, input_cache_read: perMillion.optional() })
    .transform(({ prompt, completion, input_cache_read: cacheRead = prompt }) => ({
      input: prompt,
      output: completion,
      cacheRead,
      cacheWrite: prompt,
    }))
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
  const limit = new OutputLimit(hostname);
  const ollama = new Ollama(client, id);

  async function complete(body: Body, request: ModelRequest) {
    const { signal, maxOutputTokens } = request;
    for (;;) {
      const sent = limit.field(maxOutputTokens);
      try {
        return await readReply(await client.chat.completions.create({ ...body, ...sent }, { signal }), request);
      } catch (error) {
        signal.throwIfAborted();
        const refused = error instanceof OpenAI.BadRequestError;
        if (!refused || !limit.adapt(sent, error.message)) throw httpFailure(error, options, id);
      }
    }
  }

  let canForce = true;

  /** Servers refuse a format in too many ways to tell apart, so after any error they are asked without it. */
  async function force(body: Body, request: ModelRequest) {
    try {
      return asCall(await complete({ ...body, ...callFormat(request.tools) }, request));
    } catch (error) {
      if (!(error instanceof ModelFailure) || error.code === 'rate-limited' || error.code === 'too-long') throw error;
      canForce = false;
      return complete(body, request);
    }
  }

  return {
    provider: 'openai',
    id,
    endpoint: options.baseURL,
    price,
    secrets: options.apiKey ? [options.apiKey] : [],
    async respond(request) {
      const { signal } = request;
      const body = { ...toBody(id, request), ...(await ollama.sampling(signal)) };
      await ollama.requireFit(body, signal);
      const { fingerprint, ...reply } = await (request.mustCall && canForce ? force : complete)(body, request);
      ollama.recognise(fingerprint);
      await ollama.requireFit(body, signal, reply);
      return reply;
    },
  };
}

async function offerFor(connection: Connection & { id?: string }, hostname: string): Promise<Offer> {
  const { id, prices } = connection;
  if (id) {
    const stated =
      hostname === 'openrouter.ai' ? (await openaiOffers(connection)).find((offer) => offer.id === id) : undefined;
    return stated ?? { id, price: priceOf(id, prices) };
  }
  const [first, ...others] = await openaiOffers(connection);
  if (first && !others.length) return first;
  const message = first
    ? `No model is chosen, and ${hostname} offers several: ${nameSome([first, ...others].map((offer) => offer.id))}. Choose one.`
    : `${hostname} offers no chat model. Load one there first.`;
  throw new Failure('usage', 'no-model', message);
}
