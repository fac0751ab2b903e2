import type { Usage } from '../record/budget.ts';
import { Failure } from '../record/failure.ts';

export interface ToolCall {
  id: string;
  name: string;
  /** The text as the model wrote it, if that is not JSON. */
  input: unknown;
}

export interface ToolResult {
  callId: string;
  text: string;
  failed: boolean;
}

export interface UserMessage {
  role: 'user';
  results: ToolResult[];
  text: string;
}

export interface AssistantMessage {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  /** The provider's summary of its thinking, for the person to read. */
  thought?: string;
  /** The provider's own blocks, signed thinking included. It gets them back untouched; nobody else looks inside. */
  opaque?: { provider: string; blocks: unknown };
}

export type Message = UserMessage | AssistantMessage;

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema of type `object`. */
  schema: Record<string, unknown>;
}

/** Within a conversation `system` and `tools` never change, and `messages` only grows. */
export interface ModelRequest {
  /** Who asks: `implementer`, or the id of a lens. */
  agent: string;
  system: string;
  tools: ToolDefinition[];
  messages: Message[];
  /** The model has replied without a call. A provider that can make the model call a tool should do so. */
  mustCall?: boolean;
  maxOutputTokens: number;
  signal: AbortSignal;
}

export interface ModelReply {
  message: AssistantMessage;
  /** Calls are whole only with `tools`: a `truncated` one parses, with fields missing. */
  stop: 'tools' | 'end' | 'truncated' | 'refused' | 'context-full';
  /** Why it was refused, if the provider says. */
  refusal?: string;
  usage: Usage;
}

/** Dollars per million tokens. */
export type Price = Usage;

export interface Model {
  provider: string;
  id: string;
  /** Requests to one endpoint share an admission queue. */
  endpoint: string;
  price: Price | null;
  /** Its thinking counts toward the limit on a reply, so that needs more room. */
  thinks?: boolean;
  /** Another model of the same provider that is fit to challenge this one's work, if one is known. */
  peer?: string;
  /** Values to keep out of every log, such as its key. */
  secrets: string[];
  /** One attempt. Rejects with a `ModelFailure`, or with the signal's reason. */
  respond(request: ModelRequest): Promise<ModelReply>;
}

/** A model that an endpoint says it has. */
export interface Offer {
  id: string;
  name?: string;
  price: Price | null;
  /** Something to know before choosing it, such as when it retires. */
  note?: string;
}

/** Faults of the set-up, which only the person can mend. */
const SET_UP_FAULTS = ['key-rejected', 'unknown-model', 'no-tools', 'consent-refused'] as const;

export type ModelFailureCode =
  (typeof SET_UP_FAULTS)[number] | 'quota-exceeded' | 'rate-limited' | 'model-unavailable' | 'too-long' | 'model-error';

export class ModelFailure extends Failure {
  declare readonly code: ModelFailureCode;
  /** How long the provider asks us to wait, if it says. */
  readonly retryAfterMs: number | undefined;
  /** An overload or a rate limit, which passes if we wait. */
  readonly isBusy: boolean;

  constructor(code: ModelFailureCode, message: string, more: { retryAfterMs?: number; isOverloaded?: boolean } = {}) {
    super(SET_UP_FAULTS.some((fault) => fault === code) ? 'usage' : 'incomplete', code, message);
    this.retryAfterMs = more.retryAfterMs;
    this.isBusy = code === 'rate-limited' || more.isOverloaded === true;
  }
}

export function costOf(usage: Usage, price: Price): number {
  const kinds = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;
  return kinds.reduce((sum, kind) => sum + usage[kind] * price[kind], 0) / 1e6;
}

/** Fewer than most text has, so that a budget errs on the safe side. */
const CHARACTERS_PER_TOKEN = 3;

export function estimateTokens(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}
