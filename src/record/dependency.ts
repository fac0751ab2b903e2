import * as z from 'zod';
import { RepoPath } from './path.ts';

/** What the manifests, lockfiles and source say about one added or changed dependency. */
export const DependencyCard = z.object({
  name: z.string(),
  ecosystem: z.string(),
  manifest: RepoPath,
  /** Versions or ranges. Null where it is absent. */
  before: z.string().nullable(),
  after: z.string().nullable(),
  importedAt: z.array(z.object({ path: RepoPath, line: z.int() })),
  /** Packages that arrive with it, each with the chain of packages that brings it in. */
  pullsIn: z.array(z.object({ name: z.string(), version: z.string(), through: z.array(z.string()) })),
  licence: z.string().nullable(),
  /** Sentences on install scripts, a git or URL source, a changed hash, a lockfile out of step. */
  warnings: z.array(z.string()),
  /** Sentences on what the card cannot know, such as a lockfile that does not record install scripts. */
  notes: z.array(z.string()).optional(),
});
export type DependencyCard = z.infer<typeof DependencyCard>;
