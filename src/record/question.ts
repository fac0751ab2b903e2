import * as z from 'zod';

/** `once`, `task` and `always` say yes, and for how long. */
export const Choice = z.enum(['once', 'task', 'always', 'deny']);
export type Choice = z.infer<typeof Choice>;

/** Something that only the person can settle. The task waits until it is answered. */
export const Question = z.object({
  id: z.string(),
  kind: z.enum(['approval', 'escalation', 'overlap']),
  /** An agent's id, or `harness`. */
  asker: z.string(),
  /** The exact action, or what the agent needs. */
  action: z.string(),
  /** More of the action, such as the text to be written. It may have many lines. */
  detail: z.string().optional(),
  /** Why an agent escalates. */
  cause: z.enum(['scope', 'conflict', 'blocked']).optional(),
  /** The rule that applies, or the cause. */
  rule: z.string(),
  /** The answers on offer, each with its words for this question. */
  choices: z.array(z.object({ choice: Choice, label: z.string() })),
});
export type Question = z.infer<typeof Question>;

/** The agent reads `text`: the reason for a denial, or the reply to an escalation. */
export const Answer = z.object({ choice: Choice, text: z.string().default('') });
export type Answer = z.infer<typeof Answer>;

/** Puts a question to the person and waits. With nobody there, or once `cancelSignal` fires, the answer is `deny`. */
export type Ask = (question: Omit<Question, 'id'>, cancelSignal?: AbortSignal) => Promise<Answer>;

export const APPROVAL_CHOICES: Question['choices'] = [
  { choice: 'once', label: 'Allow once' },
  { choice: 'task', label: 'Allow for this task' },
  { choice: 'always', label: 'Always allow in this workspace' },
  { choice: 'deny', label: 'Deny' },
];
