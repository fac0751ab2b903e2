import * as z from 'zod';
import { RepoPath } from './path.ts';

/** Something of the person's that checks do not get unless they say so. */
export const Remedy = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('variable'), name: z.string() }),
  /** An ignored or hidden file or folder of the checkout. */
  z.object({ kind: z.literal('file'), path: RepoPath }),
  z.object({ kind: z.literal('host'), host: z.string() }),
  /** A service on this machine's loopback. */
  z.object({ kind: z.literal('port'), port: z.int().min(1).max(65535) }),
]);
export type Remedy = z.infer<typeof Remedy>;

/** Why tests cannot pass here, as a sentence that names no command of ours. */
export const Cause = z.object({ text: z.string(), remedy: Remedy.optional() });
export type Cause = z.infer<typeof Cause>;

/** A failure that a person has marked as known. `failure` is that of `TestChange`. */
export const KnownFailure = z.object({
  check: z.string(),
  test: z.string(),
  failure: z.string(),
  reason: z.string(),
  by: z.string(),
  /** As in `TestChange`, when it was marked. */
  cause: z.string().optional(),
});
export type KnownFailure = z.infer<typeof KnownFailure>;
