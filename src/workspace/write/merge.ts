import { mergeLines } from '../../git/line-diff.ts';
import type { Omission } from '../../record/change.ts';
import { isUnresolved } from '../../record/conflict.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { sameBytes } from '../../base/files.ts';
import { editableText, narrow, uniformEnding, widen, withEnding } from '../text.ts';
import type { Workspace } from '../workspace.ts';
import { isExecutable, sameContent, type Edit, type Version } from './edits.ts';

/** A path that cannot be merged, with the sides that a person needs to resolve it. */
export interface Clash extends Omission {
  base?: Uint8Array;
  current?: Uint8Array;
  incoming?: Uint8Array;
  /** With conflict markers. */
  marked?: Uint8Array;
}

/** What a person made of a conflict. `current` is what the disk had when they began, and later edits are merged in. */
export interface Resolution {
  path: RepoPath;
  current: Uint8Array | undefined;
  bytes: Uint8Array | undefined;
}

export interface Merge {
  /** What each path should hold afterwards. */
  wanted: Map<RepoPath, Version | undefined>;
  /** Paths that also hold somebody else's edits. */
  merged: RepoPath[];
  renames: [from: RepoPath, to: RepoPath][];
  conflicts: Clash[];
}

/** Brings edits onto files that may have changed since. It only computes. */
export async function mergeEdits(
  ws: Workspace,
  edits: Edit[],
  present: Map<RepoPath, Version | undefined>,
  resolutions: Resolution[] = [],
): Promise<Merge> {
  const merge: Merge = { wanted: new Map(), merged: [], renames: [], conflicts: [] };
  for (const edit of edits.flatMap((each) => splitUnlessMovable(each, present))) {
    const current = present.get(edit.oldPath);
    let outcome = await combine(ws, edit, current);
    const resolution = resolutions.find(({ path }) => path === edit.oldPath);
    if ('reason' in outcome && resolution) outcome = await resolve(ws, edit, current, resolution);
    if ('reason' in outcome) {
      const sides = { base: edit.from?.bytes, current: current?.bytes, incoming: edit.to?.bytes };
      merge.conflicts.push({ path: edit.oldPath, ...outcome, ...sides });
      continue;
    }
    if (edit.oldPath !== edit.path) {
      merge.wanted.set(edit.oldPath, undefined);
      merge.renames.push([edit.oldPath, edit.path]);
    }
    merge.wanted.set(edit.path, outcome.version);
    if (outcome.mixed) merge.merged.push(edit.path);
  }
  return merge;
}

/**
 * A rename carries later edits along, unless its new path is taken. Then each path answers for itself.
 * So it does when an empty file has been filled since, because any two empty files look like a rename.
 */
function splitUnlessMovable(edit: Edit, present: Map<RepoPath, Version | undefined>): Edit[] {
  const isFilled = edit.from?.bytes.length === 0 && present.get(edit.oldPath)?.bytes.length;
  if (edit.oldPath === edit.path || !(present.get(edit.path) || isFilled)) return [edit];
  return [
    { ...edit, path: edit.oldPath, to: undefined },
    { ...edit, oldPath: edit.path, from: undefined },
  ];
}

type Refusal = Pick<Clash, 'reason' | 'marked'>;
type Outcome = { version: Version | undefined; mixed: boolean } | Refusal;

async function combine(
  ws: Workspace,
  { from, to, path, oldPath }: Edit,
  current: Version | undefined,
): Promise<Outcome> {
  if (!current) {
    if (!from || !to) return { version: to, mixed: false };
    return {
      reason:
        path === oldPath
          ? 'it has been deleted since'
          : `it has been deleted since, and is to become ${displayPath(path)}`,
    };
  }
  if (!to)
    return sameContent(current, from)
      ? { version: undefined, mixed: false }
      : { reason: 'it is to be deleted, and has been edited since' };
  const mode = modeAfter(from, to, current);
  if (sameContent(current, from) || sameContent(current, to)) return { version: { ...to, mode }, mixed: false };
  if (!from) return { reason: 'another file is already there' };
  if (from.kind === current.kind && sameContent(from, to)) return { version: { ...current, mode }, mixed: true };
  if ([from, to, current].some(({ kind }) => kind !== 'file'))
    return { reason: 'a link has been changed on both sides' };
  const text = await mergeText(ws, from.bytes, current.bytes, to.bytes);
  return 'reason' in text ? text : { version: { kind: 'file', bytes: text.bytes, mode }, mixed: true };
}

/** A file keeps its permissions. Only a change of the exec bit reaches them, and then goes where reading is allowed. */
function modeAfter(from: Version | undefined, to: Version, current: Version): number {
  if (current.kind !== 'file' || to.kind !== 'file') return to.mode;
  if (from?.kind === 'file' && from.mode === current.mode) return to.mode;
  const isChange = from?.kind === 'file' ? isExecutable(from) !== isExecutable(to) : isExecutable(to);
  if (!isChange || isExecutable(current) === isExecutable(to)) return current.mode;
  return isExecutable(to) ? current.mode | ((current.mode & 0o444) >> 2) : current.mode & ~0o111;
}

async function resolve(
  ws: Workspace,
  edit: Edit,
  current: Version | undefined,
  { current: seen, bytes }: Resolution,
): Promise<Outcome> {
  const textOf = (content?: Uint8Array) => (content && editableText(content)) ?? '';
  const sides = { base: textOf(edit.from?.bytes), current: textOf(seen), incoming: textOf(edit.to?.bytes) };
  if (isUnresolved(textOf(bytes), sides)) return { reason: 'its resolution still has a conflict marker' };
  if (sameBytes(seen, current?.bytes)) return { version: resolved(edit, current, bytes), mixed: true };
  const reason = 'it has changed again since it was resolved';
  if (!seen || !bytes || current?.kind !== 'file') return { reason };
  const text = await mergeText(ws, seen, current.bytes, bytes);
  return 'reason' in text ? { ...text, reason } : { version: resolved(edit, current, text.bytes), mixed: true };
}

function resolved(
  { from, to }: Edit,
  current: Version | undefined,
  bytes: Uint8Array | undefined,
): Version | undefined {
  if (!bytes) return undefined;
  if (current && sameBytes(bytes, current.bytes)) return current;
  const model = (to ?? current ?? from)!;
  return { kind: model.kind, bytes, mode: current ? modeAfter(from, model, current) : model.mode };
}

async function mergeText(
  ws: Workspace,
  ...sides: [base: Uint8Array, current: Uint8Array, incoming: Uint8Array]
): Promise<{ bytes: Buffer } | Refusal> {
  const [base, current, incoming] = sides.map(narrow);
  if (!base || !current || !incoming) return { reason: 'a binary file has been changed on both sides' };
  if (base.encoding !== current.encoding || base.encoding !== incoming.encoding) {
    return { reason: 'its encoding has been changed on one side, and its text on the other' };
  }
  // Git converts a whole file when it checks it out again, and that is no edit to any line.
  const [was, is, willBe] = [base, current, incoming].map(({ bytes }) => uniformEnding(bytes));
  const align = (bytes: Buffer) => (was && is && was !== is && was === willBe ? withEnding(bytes, is) : bytes);
  const merge = await mergeLines(ws.store, {
    base: align(base.bytes),
    current: current.bytes,
    incoming: align(incoming.bytes),
  });
  const bytes = widen({ encoding: base.encoding, bytes: merge.bytes });
  return merge.clean ? { bytes } : { reason: 'the same or adjacent lines have been edited since', marked: bytes };
}
