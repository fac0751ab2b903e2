import type { ToolCall, ToolResult } from '../models/model.ts';
import { judgeTool } from '../policy/judge.ts';
import { errnoOf, Failure, messageOf } from '../record/failure.ts';
import { shorten } from '../record/text.ts';
import type { AgentEnd } from './agent-end.ts';
import { Denied, inputDetail, permit } from './gate.ts';
import type { Actor } from './session.ts';
import { type Tool, toolFailure } from './tool.ts';

export interface CallOutcome extends ToolResult {
  summary: string;
  end?: AgentEnd;
}

/** Counts, judges, runs and records one call. Whatever goes back to the model is redacted here. */
export async function callTool(actor: Actor, tools: Tool[], call: ToolCall): Promise<CallOutcome> {
  const { ledger, meter, policy, redactor } = actor.session;
  actor.signal.throwIfAborted();
  meter.count(actor.role, 'toolCalls');
  const prepared = prepare(tools, call);
  const about = { agent: actor.id, tool: shorten(call.name, 64) };
  const action = `${about.tool} ${prepared instanceof Failure ? '' : prepared.summary}`.trim();
  const summary = shorten((await redactor.text(action)).slice(about.tool.length).replace(/\s+/g, ' ').trim(), 200);
  const input = await ledger.blobs.put(await redactor.text(JSON.stringify(call.input ?? null)));
  await ledger.append({ type: 'tool-called', ...about, summary, input });

  const returned = async (outcome: 'done' | 'failed' | 'denied', raw: string, end?: AgentEnd): Promise<CallOutcome> => {
    const text = await redactor.text(raw);
    await ledger.append({ type: 'tool-returned', ...about, outcome, output: await ledger.blobs.put(text) });
    return { callId: call.id, text, failed: outcome !== 'done', summary, end };
  };
  try {
    if (prepared instanceof Failure) throw prepared;
    // The ruling on a command includes the one on its tool, and the person is asked only once.
    const rule = tools.find(({ name }) => name === call.name)?.rule ?? call.name;
    if (rule !== 'shell')
      await permit(actor, action, judgeTool(policy, actor.role, rule), { detail: inputDetail(call.input) });
    const output = await prepared.run(actor);
    return await (typeof output === 'string' ? returned('done', output) : returned('done', output.text, output.end));
  } catch (error) {
    actor.signal.throwIfAborted();
    // An `incomplete` failure, such as a broken sandbox, is nothing that the model can work around.
    const forTheModel = error instanceof Failure ? error.kind !== 'incomplete' : errnoOf(error) !== undefined;
    if (!forTheModel) throw error;
    return returned(error instanceof Denied ? 'denied' : 'failed', messageOf(error));
  }
}

function prepare(tools: Tool[], call: ToolCall): ReturnType<Tool['prepare']> | Failure {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return toolFailure(`There is no such tool. Use one of: ${tools.map(({ name }) => name).join(', ')}.`);
  try {
    return tool.prepare(call.input);
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}
