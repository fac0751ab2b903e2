import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import { shorten } from '../../record/text.ts';
import { AgentEnded } from '../agent-end.ts';
import { deny, inputDetail, refusalOf } from '../gate.ts';
import type { Actor } from '../session.ts';
import type { Judged } from './permission.ts';
import type { Spending } from './spending.ts';

const LONGEST_SAYING = 4000;
const LONGEST_OUTPUT = 200_000;

interface Call {
  /** All that the agent has told of it so far. */
  known: ToolCallUpdate;
  recorded?: Judged;
  permitted?: boolean;
  ended?: boolean;
}

/** Puts what an outside agent reports into the ledger and on the budget, and answers its requests by the policy. */
export class Activity {
  /** What it said after its last call. */
  lastWords = '';
  /** Its last request, with the rule, if that was refused and it has done nothing since. */
  lastRefusal: string | undefined;
  private readonly actor: Actor;
  private readonly spending: Spending;
  private readonly judge: (call: ToolCallUpdate) => Judged;
  private readonly calls = new Map<string, Call>();
  private saying = '';
  private queue: Promise<unknown> = Promise.resolve();

  constructor(actor: Actor, spending: Spending, judge: (call: ToolCallUpdate) => Judged) {
    this.actor = actor;
    this.spending = spending;
    this.judge = judge;
  }

  /** Rejects when the agent must end. */
  hear(update: SessionUpdate): Promise<void> {
    return this.inTurn(async () => {
      if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
        this.saying = (this.saying + update.content.text).slice(-LONGEST_OUTPUT);
      if (update.sessionUpdate === 'usage_update') await this.spending.report(update);
      if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
        const call = this.merge(update);
        if (update.status === 'completed' || update.status === 'failed') await this.end(call, update.status);
        // A call that is only pending may still lack its input.
        else if (update.status === 'in_progress') await this.record(call);
      }
    });
  }

  /** Only ever for this once: an agent that is told "always" stops asking. */
  async answer(
    { toolCall, options }: RequestPermissionRequest,
    cancelSignal: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    const call = await this.inTurn(async () => {
      const merged = this.merge(toolCall);
      await this.record(merged);
      return merged;
    });
    const { action, ruling } = this.judge(call.known);
    const refusal = await refusalOf(this.actor, action, ruling, {
      detail: inputDetail(call.known.rawInput),
      cancelSignal,
    });
    call.permitted = refusal === undefined;
    if (refusal !== undefined) {
      await deny(this.actor, action, refusal);
      this.lastRefusal = `${action}: ${refusal}`;
    }
    const option = options.find(({ kind }) => kind === (call.permitted ? 'allow_once' : 'reject_once'));
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  /** Resolves when all that was heard is recorded. */
  settle(): Promise<void> {
    return this.inTurn(() => this.recordSaying());
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private merge(update: ToolCallUpdate): Call {
    const call = this.calls.get(update.toolCallId) ?? { known: { toolCallId: update.toolCallId } };
    const given = Object.entries(update).filter(([, value]) => value !== undefined && value !== null);
    call.known = { ...call.known, ...Object.fromEntries(given) };
    this.calls.set(update.toolCallId, call);
    return call;
  }

  private async recordSaying(): Promise<void> {
    const { ledger, redactor } = this.actor.session;
    const said = this.saying.trim();
    this.saying = '';
    if (!said) return;
    this.lastWords = said;
    await ledger.append({
      type: 'agent-said',
      agent: this.actor.id,
      text: shorten(await redactor.text(said), LONGEST_SAYING),
    });
  }

  private async record(call: Call): Promise<Judged> {
    if (call.recorded) return call.recorded;
    const { id: agent, role, session } = this.actor;
    const { ledger, meter, redactor } = session;
    await this.recordSaying();
    [this.lastWords, this.lastRefusal] = ['', undefined];
    const judged = this.judge(call.known);
    // Once the call has run, its result is on the way to the model before we hear of it.
    this.spending.requireAnotherRequest();
    meter.count(role, 'toolCalls');
    if (judged.tool === 'shell') meter.count(role, 'commands');
    call.recorded = judged;
    const summary = shorten((await redactor.text(judged.summary)).replace(/\s+/g, ' ').trim(), 200);
    const input = await ledger.blobs.put(await redactor.text(JSON.stringify(call.known.rawInput ?? null)));
    await ledger.append({ type: 'tool-called', agent, tool: judged.tool, summary, input });
    return judged;
  }

  private async end(call: Call, status: 'completed' | 'failed'): Promise<void> {
    if (call.ended) return;
    const { id: agent, session } = this.actor;
    const { ledger, redactor } = session;
    const { tool } = await this.record(call);
    const { action, ruling } = this.judge(call.known);
    const output = await ledger.blobs.put(await redactor.text(outputOf(call.known)));
    call.ended = true;
    call.known = { toolCallId: call.known.toolCallId };
    this.spending.nextRequest();
    if (tool === 'shell' && call.permitted !== false) {
      // The protocol has no exit status.
      await ledger.append({
        type: 'command-ran',
        agent,
        command: await redactor.text(action),
        exitCode: null,
        log: output,
      });
    }
    const outcome = status === 'completed' ? 'done' : call.permitted === false ? 'denied' : 'failed';
    await ledger.append({ type: 'tool-returned', agent, tool, outcome, output });
    // Nothing makes an agent ask. One that does what is denied is not left to go on.
    const acted = status === 'completed' && !['read', 'search'].includes(tool);
    if (acted && (call.permitted === false || (!call.permitted && ruling.permission === 'deny')))
      throw new AgentEnded('drifted', `It went ahead without permission: ${shorten(action, 200)} (${ruling.rule}).`);
  }
}

function outputOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? [part.content.text] : [],
  );
  const raw = typeof rawOutput === 'string' ? rawOutput : JSON.stringify(rawOutput ?? undefined);
  return shorten(texts.join('\n') || (raw ?? ''), LONGEST_OUTPUT);
}
