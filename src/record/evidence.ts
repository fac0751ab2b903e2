import * as z from 'zod';
import { Side, TreeId } from './change.ts';
import { TestChange } from './check.ts';
import { DependencyCard } from './dependency.ts';
import { RepoPath } from './path.ts';

/** The SHA-256 of a stored text. */
export const BlobId = z.string().regex(/^[0-9a-f]{64}$/);
export type BlobId = z.infer<typeof BlobId>;

const stored = {
  id: z.string(),
  tree: TreeId,
  title: z.string(),
  blob: BlobId,
  /** It came in a bundle. */
  elsewhere: z.literal(true).optional(),
};

/** An artifact that the harness stored. Each kind has a text in `blob`, which is what citations quote. */
export const Evidence = z.discriminatedUnion('kind', [
  /** Lines of a file. The blob's first line is line `firstLine` of the file. */
  z.object({ ...stored, kind: z.literal('code'), side: Side, path: RepoPath, firstLine: z.int() }),
  /** Facts about a changed file that has no lines to quote: its status, modes and size. */
  z.object({ ...stored, kind: z.literal('file'), path: RepoPath }),
  z.object({
    ...stored,
    kind: z.literal('log'),
    command: z.string(),
    /** Null when the command was ended. */
    exitCode: z.int().nullable(),
    timedOut: z.boolean(),
    durationMs: z.number(),
    sandboxed: z.boolean(),
  }),
  z.object({ ...stored, kind: z.literal('test'), test: TestChange }),
  z.object({ ...stored, kind: z.literal('dependency'), card: DependencyCard }),
  /** The whole of a test or a snippet that a model wrote. It is in neither tree of the change. */
  z.object({ ...stored, kind: z.literal('reproduction'), path: RepoPath }),
  /** A note or log that a person attached. It rests on their word, not the harness's. */
  z.object({ ...stored, kind: z.literal('attestation'), by: z.string(), request: z.string().nullable() }),
]);
export type Evidence = z.infer<typeof Evidence>;

type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;
export type EvidenceDraft = Without<Evidence, 'id' | 'blob'>;

/** Some lines of a stored text. For code, `firstLine` counts in the file; otherwise in the blob, from 1. */
export const EvidencePage = z.object({ firstLine: z.int(), lastLineOfAll: z.int(), lines: z.array(z.string()) });
export type EvidencePage = z.infer<typeof EvidencePage>;

/** Lines from 1, both ends included. */
export interface LineSpan {
  start: number;
  end: number;
}
