import * as z from 'zod';
import type { ToolDefinition } from '../models/model.ts';
import { Failure } from '../record/failure.ts';
import type { AgentEnd } from './agent-end.ts';
import type { Actor } from './session.ts';

/** Text for the model. With `end`, the agent's work is over. A tool that fails throws a `Failure`. */
export type ToolOutput = string | { text: string; end: AgentEnd };

export interface Tool extends ToolDefinition {
  /** Its key in the policy's `tools`, if that is not its name. */
  rule?: string;
  /** Checks a model's input, and gives the call ready to run. */
  prepare(input: unknown): { summary: string; run(actor: Actor): Promise<ToolOutput> };
}

export function defineTool<Schema extends z.ZodType>(tool: {
  name: string;
  rule?: string;
  description: string;
  input: Schema;
  /** A few words for the live view, such as the path. */
  summary(input: z.output<Schema>): string;
  run(input: z.output<Schema>, actor: Actor): Promise<ToolOutput>;
}): Tool {
  const { $schema: _, ...schema } = z.toJSONSchema(tool.input, { io: 'input', override: dropSafeIntegerBounds });
  return {
    name: tool.name,
    rule: tool.rule,
    description: tool.description,
    schema,
    prepare(raw) {
      if (typeof raw === 'string') {
        const advice = 'Give one JSON object, with the quotes and line breaks inside its strings escaped.';
        throw new Failure('usage', 'bad-input', `Bad input for ${tool.name}: it is not a JSON object. ${advice}`);
      }
      const parsed = tool.input.safeParse(raw);
      if (!parsed.success)
        throw new Failure(
          'usage',
          'bad-input',
          `Bad input for ${tool.name}:\n${z.prettifyError(parsed.error)}\nIt takes: ${Object.keys(schema.properties ?? {}).join(', ')}.`,
        );
      return { summary: tool.summary(parsed.data), run: (actor) => tool.run(parsed.data, actor) };
    },
  };
}

/** zod states them for every integer, and each request would pay for the digits. */
function dropSafeIntegerBounds({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
}

export function toolFailure(message: string): Failure {
  return new Failure('refused', 'tool-failed', message);
}
