import type { Check } from '../record/check.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import { folderOf, packageScripts, targetedCommand, targetedForm } from './command.ts';

/** Part of a suite: whole test files, or tests as a run of the same check has reported them. */
export type Selection = { files: RepoPath[] } | { tests: { file: RepoPath | null; titles: string[] }[] };

export interface Narrowed {
  command: string;
  env: Record<string, string>;
}

/**
 * A form of the check that runs the selected tests, under the names that the whole check gives them, and as few others
 * as the runner allows. Undefined where only the whole check can run them.
 */
export async function narrow(check: Check, tree: FrozenTree, selection: Selection): Promise<Narrowed | undefined> {
  const targeted = targetedForm(check, await packageScripts(tree, folderOf(check)));
  const files = 'files' in selection ? selection.files : [...new Set(selection.tests.map(({ file }) => file))];
  if (!targeted || !files.every((file) => file !== null)) return undefined;
  return { command: targetedCommand({ ...check, targeted }, files), env: {} };
}
