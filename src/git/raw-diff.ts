import type { RepoPath } from '../record/path.ts';
import { joinFields, splitFields } from './run.ts';

/** What a tree or an index holds at a path. The mode is git's, in six octal digits. */
export interface Entry {
  mode: string;
  oid: string;
}

export const FOLDER = '040000';
export const GITLINK = '160000';
export const SYMLINK = '120000';

export interface EntryChange {
  path: RepoPath;
  /** The same as `path`, unless the file is renamed. */
  oldPath: RepoPath;
  before: Entry | undefined;
  after: Entry | undefined;
}

/** Reads the `--raw -z` output of `diff-tree` and `diff-index`. */
export function parseRawDiff(output: Buffer): EntryChange[] {
  const fields = splitFields(output);
  const entry = (mode: string, oid: string) => (mode === '000000' ? undefined : { mode, oid });
  const changes: EntryChange[] = [];
  for (let at = 0; at < fields.length;) {
    const [oldMode, newMode, oldOid, newOid, status] = fields[at++]!.slice(1).split(' ');
    const oldPath = fields[at++]!;
    const path = status!.startsWith('R') ? fields[at++]! : oldPath;
    changes.push({ path, oldPath, before: entry(oldMode!, oldOid!), after: entry(newMode!, newOid!) });
  }
  return changes;
}

/** Input for `update-index -z --index-info`. Removals sort first, which clears the way for a file that becomes a folder. */
export function indexRows(entries: Iterable<readonly [RepoPath, Entry | undefined]>, noOid: string): Buffer {
  return joinFields([...entries].map(([path, entry]) => `${entry?.mode ?? 0} ${entry?.oid ?? noOid}\t${path}`).sort());
}
