import * as z from 'zod';
import { Failure } from '../../record/failure.ts';
import { RepoPath } from '../../record/path.ts';
import { isFolderStep, type Step, type Version } from './edits.ts';

/** All that a write does, with the bytes before and after. It needs neither the store nor the user's repository. */
export interface Journal {
  id: string;
  task: string;
  steps: Step[];
  renames: [from: RepoPath, to: RepoPath][];
  /** The folders that take another case once the steps are done, with all else that is in them. */
  respelled: [from: RepoPath, to: RepoPath][];
  /** For each step, the folder that holds its temporary files. */
  shelves: RepoPath[];
}

/** For each step that removes a plain file which is renamed, the number of the step that writes it under its new name. */
export function movesIn({ steps, renames }: Journal): Map<number, number> {
  const numbers = new Map(steps.flatMap((step, at) => (isFolderStep(step) ? [] : [[step.path, at] as const])));
  const moves = renames.map(([from, to]) => [numbers.get(from) ?? -1, numbers.get(to) ?? -1] as const);
  const isMove = (from?: Step, to?: Step) =>
    from?.before?.kind === 'file' && !from.after && to?.after?.kind === 'file' && !to.before;
  return new Map(moves.filter(([from, to]) => isMove(steps[from], steps[to])));
}

const JOURNAL_VERSION = 1;

/** On disk, a journal is a line of JSON followed by the bytes of each version, in order. */
const StoredVersion = z
  .object({ kind: z.enum(['file', 'link', 'folder']), mode: z.int(), size: z.int().min(0) })
  .optional();
const Header = z.object({
  id: z.string(),
  task: z.string(),
  steps: z.array(z.object({ path: RepoPath, before: StoredVersion, after: StoredVersion })),
  renames: z.array(z.tuple([RepoPath, RepoPath])),
  respelled: z.array(z.tuple([RepoPath, RepoPath])).default([]),
  shelves: z.array(RepoPath),
});

/** The pieces of its file, in order. */
export function encodeJournal(journal: Journal): Uint8Array[] {
  const stored = (version?: Version) =>
    version && { kind: version.kind, mode: version.mode, size: version.bytes.length };
  const steps = journal.steps.map(({ path, before, after }) => ({
    path,
    before: stored(before),
    after: stored(after),
  }));
  const contents = journal.steps.flatMap(({ before, after }) => [before?.bytes ?? [], after?.bytes ?? []].flat());
  return [Buffer.from(`${JSON.stringify({ v: JOURNAL_VERSION, ...journal, steps })}\n`), ...contents];
}

/** `file` is for messages. */
export function decodeJournal(bytes: Buffer, file: string): Journal {
  let at = bytes.indexOf('\n') + 1;
  const version = (stored: z.infer<typeof StoredVersion>) =>
    stored && { kind: stored.kind, mode: stored.mode, bytes: bytes.subarray(at, (at += stored.size)) };
  const line = bytes.toString('utf8', 0, at);
  if (Number(/^\{"v":(\d+)/.exec(line)?.[1]) > JOURNAL_VERSION)
    throw new Failure('refused', 'newer-format', `${file} was written by a newer Countersign. Update to use it.`);
  const header = parseHeader(line);
  const steps = header?.steps.map(({ path, before, after }) => ({
    path,
    before: version(before),
    after: version(after),
  }));
  if (header && steps && at === bytes.length) return { ...header, steps };
  const message = `The journal ${file} is damaged, so nothing was written. Compare your files with the task's diff, then move the journal away.`;
  throw new Failure('refused', 'damaged-journal', message);
}

function parseHeader(line: string): z.infer<typeof Header> | undefined {
  try {
    return Header.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
