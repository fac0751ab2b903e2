import * as z from 'zod';

export const Role = z.enum(['implementer', 'reviewer', 'challenger']);
export type Role = z.infer<typeof Role>;

export const Permission = z.enum(['allow', 'ask', 'deny']);
export type Permission = z.infer<typeof Permission>;

/** Every way an agent ends. Only `finished` can earn a `clear` verdict. */
export const AgentExit = z.enum(['finished', 'stopped', 'budget', 'stuck', 'drifted', 'gave-up', 'failed']);
export type AgentExit = z.infer<typeof AgentExit>;

/** Who an agent is and what it may do, as recorded when it starts. */
export const AgentProfile = z.object({
  /** `implementer`, or the id of its lens. */
  id: z.string(),
  role: Role,
  /** Null for an outside command. */
  model: z.string().nullable(),
  /** A hash of its fixed prompt and tool text. */
  promptVersion: z.string().nullable(),
  tools: z.record(z.string(), Permission),
  hosts: z.array(z.string()),
  env: z.array(z.string()),
});
export type AgentProfile = z.infer<typeof AgentProfile>;

/** What the implementer says of its work. It is shown as a claim, and never given to a lens. */
export const Claim = z.object({
  summary: z.string(),
  unverified: z.array(z.string()),
  dependencies: z.array(z.object({ name: z.string(), reason: z.string() })),
});
export type Claim = z.infer<typeof Claim>;

/** Something done outside the scratch, which restoring files cannot undo. */
export const Effect = z.object({
  kind: z.enum(['install', 'migration', 'network', 'service', 'unsandboxed', 'credential']),
  detail: z.string(),
});
export type Effect = z.infer<typeof Effect>;

/** The reason that the implementer gives for adding a dependency, if it gives one. */
export function reasonFor(claim: Claim | null, dependency: string): string | undefined {
  const given = claim?.dependencies.find(({ name }) => name.toLowerCase() === dependency.toLowerCase());
  return given?.reason.trim() || undefined;
}

/** The outside agents that are known by name. */
export const AgentPreset = z.enum(['claude', 'codex', 'gemini']);
export type AgentPreset = z.infer<typeof AgentPreset>;
