import * as z from 'zod';
import { TreeId } from './change.ts';
import { Verdict } from './verdict.ts';

/** Where a task that was opened from a bundle comes from. All of it is on the sender's word. */
export const BundleSource = z.object({
  /** The task's id on the sender's machine. */
  task: z.string().regex(/^[a-z0-9]{1,32}$/),
  exportedBy: z.string().max(200),
  exportedAt: z.iso.datetime(),
  verdict: Verdict,
  /** Why the verdict there was not `clear`. */
  reasons: z.array(z.string()),
  /** What people decided there, a sentence each. */
  decisions: z.array(z.string()).max(100).optional(),
  /** The whole trees that the evidence was made on. The opened task's own trees hold only the changed files. */
  baseTree: TreeId,
  resultTree: TreeId,
});
export type BundleSource = z.infer<typeof BundleSource>;

export const ExportFormat = z.enum(['sarif', 'markdown', 'bundle']);
export type ExportFormat = z.infer<typeof ExportFormat>;

/** Why a task that was opened from a bundle is never `clear`: its hashes show damage, but not who made it. */
export function madeElsewhere({ verdict }: BundleSource): string {
  return `Its evidence was made elsewhere, where the verdict was ${verdict}. Rerun the checks to make your own.`;
}
