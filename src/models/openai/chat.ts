import OpenAI from 'openai';
import { httpFailure } from '../http-failure.ts';
import type { ModelReply, ModelRequest } from '../model.ts';
import { asCall, callFormat } from './forced-call.ts';
import { Ollama } from './ollama.ts';
import { readReply } from './reply.ts';
import { type Body, OutputLimit, toBody } from './request.ts';

/** Asks a model through Chat Completions. It rejects with the SDK's own errors. */
export function chatCompletions(client: OpenAI, id: string): (request: ModelRequest) => Promise<ModelReply> {
  const limit = new OutputLimit();
  const ollama = new Ollama(client, id);
  // Gemini refuses a history with a call that it has not signed.
  let canForce = !/gemini/i.test(id);

  async function complete(body: Body, request: ModelRequest) {
    const { signal, maxOutputTokens } = request;
    for (;;) {
      const sent = limit.field(maxOutputTokens);
      try {
        return await readReply(await client.chat.completions.create({ ...body, ...sent }, { signal }), request);
      } catch (error) {
        if (!(error instanceof OpenAI.BadRequestError) || !limit.adapt(sent, error.message)) throw error;
      }
    }
  }

  /** Servers refuse a format in too many ways to tell apart, so after any error they are asked without it. */
  async function force(body: Body, request: ModelRequest) {
    try {
      return asCall(await complete({ ...body, ...callFormat(request.tools) }, request));
    } catch (error) {
      const { isBusy, code } = httpFailure(error, { baseURL: client.baseURL, apiKey: '' }, id);
      if (request.signal.aborted || isBusy || code === 'too-long') throw error;
      canForce = false;
      return complete(body, request);
    }
  }

  return async (request) => {
    const { signal } = request;
    const body = { ...toBody(id, request), ...(await ollama.sampling(signal)) };
    await ollama.requireFit(body, signal);
    const { fingerprint, ...reply } = await (request.mustCall && canForce ? force : complete)(body, request);
    ollama.recognise(fingerprint);
    await ollama.requireFit(body, signal, reply);
    return reply;
  };
}
