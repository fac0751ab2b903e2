import type OpenAI from 'openai';
import * as z from 'zod';
import { totalTokens } from '../../record/budget.ts';
import { LISTING_MS } from '../connection.ts';
import { ModelFailure, type ModelReply } from '../model.ts';

const PORT = '11434';
const FINGERPRINT = 'fp_ollama';
/** Ollama's own, for a model that names none. */
const SAMPLING = { temperature: 0.8, top_p: 0.9 };
/** More than text has, so that a conversation which fits is not refused. */
const CHARACTERS_PER_TOKEN = 5;

const Shown = z.object({ parameters: z.string().default('') });
const Loaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number().positive() })) });

/**
 * Ollama's Chat Completions differ in two silent ways. They sample at temperature 1 whatever the model asks for, and
 * they drop the oldest messages, the brief first, from a conversation that does not fit. Its own API tells us both.
 */
export class Ollama {
  private readonly client: OpenAI;
  private readonly model: string;
  /** No other server is asked anything. On another port, Ollama is known by its first reply. */
  private recognised: boolean;
  private sampled: typeof SAMPLING | undefined;
  private context: number | undefined;

  constructor(client: OpenAI, model: string) {
    this.client = client;
    this.model = model;
    this.recognised = new URL(client.baseURL).port === PORT;
  }

  recognise(fingerprint: string | undefined): void {
    this.recognised ||= fingerprint === FINGERPRINT;
  }

  async sampling(signal: AbortSignal): Promise<Partial<typeof SAMPLING>> {
    if (this.sampled) return this.sampled;
    const shown = Shown.safeParse(await this.ask('show', signal, { model: this.model })).data;
    if (!shown) return {};
    const stated = (name: keyof typeof SAMPLING) =>
      Number(new RegExp(`^${name} +(\\d+(?:\\.\\d+)?)$`, 'm').exec(shown.parameters)?.[1] ?? SAMPLING[name]);
    return (this.sampled = { temperature: stated('temperature'), top_p: stated('top_p') });
  }

  /** Throws unless the conversation fits. The context is known only once the model is loaded, so ask again with the reply. */
  async requireFit(body: object, signal: AbortSignal, reply?: ModelReply): Promise<void> {
    this.context ??= Loaded.safeParse(await this.ask('ps', signal)).data?.models.find(({ name }) =>
      [this.model, `${this.model}:latest`].includes(name),
    )?.context_length;
    const tokens = Math.max(JSON.stringify(body).length / CHARACTERS_PER_TOKEN, reply ? totalTokens(reply.usage) : 0);
    if (!this.context || tokens < this.context) return;
    throw new ModelFailure(
      'too-long',
      `Ollama gives ${this.model} a context of ${this.context} tokens, which this conversation does not fit. ` +
        'Restart Ollama with OLLAMA_CONTEXT_LENGTH=32768 or more.',
    );
  }

  /** Undefined when it does not answer: another server may have its port, and a gateway may pass on only /v1. */
  private async ask(route: string, signal: AbortSignal, body?: object): Promise<unknown> {
    if (!this.recognised) return undefined;
    const path = new URL(`api/${route}`, this.client.baseURL).href;
    const options = { method: body ? 'post' : 'get', path, body, signal, timeout: LISTING_MS } as const;
    return this.client.request(options).catch(() => signal.throwIfAborted());
  }
}
