import * as z from 'zod';
import { RepoPath } from './path.ts';

/** The id of a tree in the private store. */
export const TreeId = z.string().regex(/^[0-9a-f]{40,64}$/);
export type TreeId = z.infer<typeof TreeId>;

export const Side = z.enum(['base', 'result']);
export type Side = z.infer<typeof Side>;

export const FileMode = z.enum(['100644', '100755', '120000']);
export type FileMode = z.infer<typeof FileMode>;

/** Starts and lengths as in a unified diff, context included. The id derives from the path and the content. */
export const Hunk = z.object({
  id: z.string(),
  /** A digest of its added and removed lines alone. */
  edit: z.string().optional(),
  oldStart: z.int(),
  oldLines: z.int(),
  newStart: z.int(),
  newLines: z.int(),
});
export type Hunk = z.infer<typeof Hunk>;

export const ChangedFile = z.object({
  path: RepoPath,
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  /** Where a renamed file was. */
  oldPath: RepoPath.optional(),
  oldMode: FileMode.nullable(),
  newMode: FileMode.nullable(),
  binary: z.boolean(),
  additions: z.int(),
  deletions: z.int(),
  hunks: z.array(Hunk),
  /** It is or was a test, a fixture or a snapshot. Set when a change is frozen. */
  test: z.boolean().optional(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

/** The new and the old path of each file, which are the same unless it is renamed. */
export function touchedPaths(files: readonly { path: RepoPath; oldPath?: RepoPath | undefined }[]): RepoPath[] {
  return files.flatMap(({ path, oldPath = path }) => [path, oldPath]);
}

/** A path that something passed over, and why, as a phrase for people. */
export const Omission = z.object({
  path: RepoPath,
  reason: z.string(),
  /** It is part of the change under review, and neither tree holds it. */
  changed: z.boolean().optional(),
  /** It is an ignored path of the checkout, which checks do not get. */
  ignored: z.boolean().optional(),
  /** What a lens could not read was there before the change. */
  earlier: z.boolean().optional(),
});
export type Omission = z.infer<typeof Omission>;

export const Change = z.object({
  baseTree: TreeId,
  resultTree: TreeId,
  files: z.array(ChangedFile),
  /** Files that are in neither tree: too large, or created by the agent at an ignored path. */
  leftOut: z.array(Omission),
});
export type Change = z.infer<typeof Change>;

export const DiffLine = z.object({
  kind: z.enum(['context', 'added', 'removed']),
  /** Decoded, without its line ending. */
  text: z.string(),
  /** Line numbers in the files, from 1. Null on the side that lacks the line. */
  oldLine: z.int().nullable(),
  newLine: z.int().nullable(),
});
export type DiffLine = z.infer<typeof DiffLine>;

/** A changed file with its text. It is computed from the trees when needed, and never stored in a ledger. */
export const FileDiff = ChangedFile.extend({ hunks: z.array(Hunk.extend({ lines: z.array(DiffLine) })) });
export type FileDiff = z.infer<typeof FileDiff>;

/** A file's diff without its text. */
export function changedFileOf(diff: FileDiff): ChangedFile {
  return ChangedFile.parse(diff);
}

/** The path of a changed file on one side of the change, or undefined where it does not exist. */
export function pathOnSide(file: ChangedFile, side: Side): RepoPath | undefined {
  if (side === 'result') return file.status === 'deleted' ? undefined : file.path;
  return file.status === 'added' ? undefined : (file.oldPath ?? file.path);
}

/** Why a hidden file is exempt from review. */
export const HIDDEN = 'hidden from models by the policy';

export const CaseRename = z.object({ from: RepoPath, to: RepoPath, isFolder: z.boolean() });
export type CaseRename = z.infer<typeof CaseRename>;
