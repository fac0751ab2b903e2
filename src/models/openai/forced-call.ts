import * as z from 'zod';
import type { ModelReply, ToolDefinition } from '../model.ts';
import { inputOf, newCallId } from './reply.ts';
import type { Body } from './request.ts';

const Call = z.strictObject({ name: z.string(), arguments: z.record(z.string(), z.unknown()) });

/**
 * Holds the whole reply to the JSON of one call. A small model that has slipped out of its format for calls seldom
 * finds its way back. `tool_choice: required` is no help: llama.cpp then lets it write prose and forbids it to stop.
 */
export function callFormat(tools: ToolDefinition[]): Pick<Body, 'response_format'> {
  const anyOf = tools.map(({ name, schema }) => ({
    type: 'object',
    properties: { name: { const: name }, arguments: schema },
    required: ['name', 'arguments'],
    additionalProperties: false,
  }));
  return { response_format: { type: 'json_schema', json_schema: { name: 'tool_call', schema: { anyOf } } } };
}

/** The reply to a request in `callFormat`. A server may ignore the format, so text with anything beside the call stays text. */
export function asCall<Reply extends ModelReply>(reply: Reply): Reply {
  const call = reply.stop === 'end' && Call.safeParse(inputOf(reply.message.text)).data;
  if (!call) return reply;
  const calls = [{ id: newCallId(), name: call.name, input: call.arguments }];
  return { ...reply, stop: 'tools', message: { ...reply.message, text: '', calls } };
}
