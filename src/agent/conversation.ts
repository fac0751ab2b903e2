import { setTimeout as sleep } from 'node:timers/promises';
import { isLoopback } from '../models/connection.ts';
import {
  type AssistantMessage,
  costOf,
  estimateTokens,
  type Message,
  type Model,
  ModelFailure,
  type ModelReply,
  type ToolDefinition,
} from '../models/model.ts';
import { totalTokens } from '../record/budget.ts';
import { shorten } from '../record/text.ts';
import { admit } from './admission.ts';
import type { CallOutcome } from './call-tool.ts';
import type { Actor } from './session.ts';

const MOST_RESTARTS = 3;
const STEPS_REMEMBERED = 60;
const SLOW_MINUTES = 2;
/** A model that has made no call in this many replies would waste every other one, so it is made to call in all. */
const HABIT = 2;

export interface Prompt {
  model: Model;
  system: string;
  tools: ToolDefinition[];
  opening: string;
}

/** An append-only history with one model. When it outgrows the model, a new one starts from a list of the steps taken. */
export class Conversation {
  private readonly actor: Actor;
  private readonly prompt: Prompt;
  private readonly steps: string[] = [];
  private messages: Message[] = [];
  /** What the next request is expected to send. */
  private tokens = 0;
  private restarts = 0;
  private wasCut = false;
  private toldSlow = false;
  private repliesWithoutCall = 0;
  private mustCall = false;

  constructor(actor: Actor, prompt: Prompt) {
    this.actor = actor;
    this.prompt = prompt;
    this.start(prompt.opening);
  }

  /** The model's next reply. It joins the history only through `answer`. */
  async next(): Promise<ModelReply> {
    for (;;) {
      try {
        const reply = await this.explainingDelay(this.request());
        if (reply.stop !== 'context-full') return reply;
        throw new ModelFailure('too-long', `The conversation is too long for ${this.prompt.model.id}.`);
      } catch (error) {
        const tooLong = error instanceof ModelFailure && error.code === 'too-long';
        if (!tooLong || this.messages.length === 1 || ++this.restarts > MOST_RESTARTS) throw error;
        this.start(
          `${this.prompt.opening}\n\nYour earlier conversation grew too long and was dropped. These were your last steps; ` +
            `their effects remain. Go on from there, and read in smaller pieces.\n${this.steps.slice(-STEPS_REMEMBERED).join('\n')}`,
        );
      }
    }
  }

  answer(message: AssistantMessage, outcomes: CallOutcome[]): void {
    for (const [index, { summary, failed }] of outcomes.entries()) {
      this.steps.push(`- ${message.calls[index]?.name} ${shorten(summary, 120)}${failed ? ' (failed)' : ''}`);
    }
    const results = outcomes.map(({ callId, text, failed }) => ({ callId, text: text.toWellFormed(), failed }));
    this.messages.push(message, { role: 'user', results, text: '' });
    this.expect(results.map(({ text }) => text).join(''));
  }

  /** Speaks to the model outside a tool result, after its reply if that is fit to keep. */
  tell(text: string, after?: AssistantMessage): void {
    this.messages.push(...(after ? [after] : []), { role: 'user', results: [], text: text.toWellFormed() });
    this.expect(text);
  }

  /** Adds words to the message that is about to be sent. */
  remark(words: string): void {
    const last = this.messages.pop()!;
    this.messages.push({ ...last, text: `${last.text}\n\n${words.toWellFormed()}`.trim() });
    this.expect(words);
  }

  /** The person's words outlast a restart, among the steps. */
  add(words: string | undefined): void {
    if (!words) return;
    this.remark(words);
    this.steps.push(`- ${words}`);
  }

  private start(opening: string): void {
    this.messages = [];
    this.tokens = 0;
    this.expect(this.prompt.system + JSON.stringify(this.prompt.tools));
    this.tell(opening);
  }

  private expect(text: string): void {
    this.tokens += estimateTokens(text);
  }

  /** A person who sees nothing for minutes takes it for a hang. */
  private async explainingDelay<T>(reply: Promise<T>): Promise<T> {
    const { id, endpoint } = this.prompt.model;
    const advice = isLoopback(endpoint)
      ? ' On a CPU that is usual: it is faster on a GPU, with a smaller model, or with fewer lenses.'
      : '';
    const text = `The ${this.actor.role} has waited ${SLOW_MINUTES} minutes for ${id}.${advice}`;
    let told: Promise<unknown> | undefined;
    const timer = setTimeout(() => {
      // If the ledger is broken, the append that follows the reply says so.
      if (!this.toldSlow) told = this.actor.session.ledger.append({ type: 'progressed', text }).catch(() => undefined);
      this.toldSlow = true;
    }, SLOW_MINUTES * 60_000);
    try {
      return await reply;
    } finally {
      clearTimeout(timer);
      await told;
    }
  }

  private async request(): Promise<ModelReply> {
    const { id: agent, role, signal, session } = this.actor;
    const { ledger, meter, home, redactor } = session;
    const { model, system, tools } = this.prompt;
    const wait = async ({ message }: ModelFailure, ms: number) => {
      // This line explains the delay, and the model's speed is not its cause.
      this.toldSlow = true;
      const text = await redactor.text(`Trying again${ms >= 2000 ? ` in ${Math.round(ms / 1000)} s` : ''}: ${message}`);
      await ledger.append({ type: 'progressed', agent, text });
      await meter.untimed(() => sleep(ms, undefined, { signal }));
    };
    const reply = await meter.request(
      role,
      model,
      { inputTokens: this.tokens, wasCut: this.wasCut },
      (maxOutputTokens) =>
        admit({ home, endpoint: model.endpoint, signal, wait }, () =>
          model.respond({
            agent: agent.split(':')[0]!,
            system,
            tools,
            messages: [...this.messages],
            mustCall: this.mustCall,
            maxOutputTokens,
            signal,
          }),
        ),
    );
    const { usage, stop } = reply;
    if (stop === 'end') this.repliesWithoutCall++;
    this.mustCall = stop === 'end' || this.repliesWithoutCall >= HABIT;
    this.tokens = totalTokens(usage);
    this.wasCut = stop === 'truncated';
    await ledger.append({ type: 'model-used', agent, usage, usd: model.price && costOf(usage, model.price) });
    return reply;
  }
}
