import * as z from 'zod';
import { Permission, Role } from './agent.ts';
import { Budget } from './budget.ts';
import { SandboxStatus } from './event.ts';

/** `subject` is a tool, a pattern, the first words of a command, a host, or words such as "anything else". */
export const PermissionRow = z.object({ subject: z.string(), permission: Permission, rule: z.string() });
export type PermissionRow = z.infer<typeof PermissionRow>;

/** In each list the strictest row that matches decides. But for `tools`, the last row is for what no other matches. */
export const RolePermissions = z.object({
  role: Role,
  tools: z.array(PermissionRow),
  reads: z.array(PermissionRow),
  writes: z.array(PermissionRow),
  commands: z.array(PermissionRow),
  hosts: z.array(PermissionRow),
});
export type RolePermissions = z.infer<typeof RolePermissions>;

/** What agents may do, once every layer of the policy and the brief have had their say. */
export const Permissions = z.object({
  /** The policy files in force. With none, the defaults apply. */
  files: z.array(z.string()),
  roles: z.array(RolePermissions),
  sandbox: SandboxStatus.extend({ required: z.boolean() }),
  budget: Budget,
  /** Those of its limits that hold for the agent and the models that would run. */
  keptBudget: Budget.partial(),
  /** What cannot be enforced for them, a sentence each. */
  unenforced: z.array(z.string()),
  /** Null means any. */
  providers: z.array(z.string()).nullable(),
  /** What each file that limits outside agents refuses. */
  outsideAgents: z.array(PermissionRow),
  /** What the person has allowed always in this workspace. It answers `ask`, and never `deny`. */
  approvals: z.array(z.string()),
});
export type Permissions = z.infer<typeof Permissions>;
