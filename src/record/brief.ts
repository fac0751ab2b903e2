import * as z from 'zod';
import { AuditOptions } from './audit.ts';
import { Budget } from './budget.ts';
import { ModelChoices } from './model-choice.ts';
import { AgentPreset } from './agent.ts';

/** A shell command that works as the implementer. `env` and `hosts` are opened to its process tree alone. */
export const AgentCommand = z.object({
  command: z.string(),
  env: z.array(z.string()).default([]),
  hosts: z.array(z.string()).default([]),
  /** It speaks the Agent Client Protocol on stdin and stdout. */
  acp: z.boolean().optional(),
  /** The known agent that it is, which also gets its own login. */
  preset: AgentPreset.optional(),
});
export type AgentCommand = z.infer<typeof AgentCommand>;

/** What the person pins before anything runs. It can narrow the policy, never widen it. */
export const Brief = z.object({
  goal: z.string(),
  /** Gitignore-style patterns of what may change. Empty means anything that the policy allows. */
  scope: z.array(z.string()).default([]),
  /** Patterns of what must not change. */
  protect: z.array(z.string()).default([]),
  securityQuestion: z.string().optional(),
  /** Commands that replace the detected checks. The policy's checks run as well. */
  checks: z.array(z.string()).default([]),
  noChecks: z.boolean().default(false),
  /** Model lenses to run in place of our own choice. Those that a lead requires run as well. */
  lenses: z.array(z.string()).default([]),
  /** Model-free lenses only. */
  noModel: z.boolean().default(false),
  /** Have a model that never sees the change write a test of the goal. On by default for a fix. */
  independentTest: z.boolean().optional(),
  ...ModelChoices.shape,
  budget: Budget.partial().default({}),
  agent: AgentCommand.optional(),
  audit: AuditOptions.optional(),
});
export type Brief = z.infer<typeof Brief>;
export type BriefInput = z.input<typeof Brief>;

/** The gitignore pattern that matches this path and no other. */
export function literalScope(path: string): string {
  return `/${path.replace(/[\\*?[\]{}]| $/g, '\\$&')}`;
}
