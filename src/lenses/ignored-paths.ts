import { addedLines, cite } from '../evidence/changed-lines.ts';
import { ignoredAmong } from '../git/checkout.ts';
import type { FileDiff } from '../record/change.ts';
import type { DraftFinding } from '../record/draft.ts';
import { displayPath } from '../record/path.ts';
import type { TaskRecord } from '../record/task.ts';
import { contentsOf } from '../workspace/ignored/contents.ts';
import { isCode } from '../workspace/ignored/generated.ts';
import { refersTo, UNREFERENCED } from '../workspace/ignored/references.ts';
import type { Workspace } from '../workspace/workspace.ts';

const MOST_FILES = 200;

/** Code that a change needs and that git ignores. A commit of the change would lack it. */
export async function ignoredModules(
  { root }: Workspace,
  diffs: FileDiff[],
  { kind, leftOut }: Pick<TaskRecord, 'kind' | 'leftOut'>,
): Promise<DraftFinding[]> {
  const finding = { rule: 'ignored-module', severity: 'high' } as const;
  if (kind === 'fix') {
    const added = diffs.filter(({ status }) => status === 'added').map(({ path }) => path);
    return (await ignoredAmong(root, added)).map((path) => ({
      ...finding,
      title: `${displayPath(path)} is new, and git ignores its path`,
      detail: `The change loads it, and a commit would leave it out. To take it in, dismiss this finding and accept, then add it with "git add -f". Or send the change back to move it.`,
      path,
      line: null,
      citations: [{ kind: 'file', path }],
    }));
  }
  const lines = diffs
    .filter(({ path }) => isCode(path))
    .flatMap((diff) => addedLines(diff).map((one) => ({ ...one, path: diff.path })));
  const findings: DraftFinding[] = [];
  for (const omission of leftOut.filter(({ reason }) => reason.startsWith(UNREFERENCED))) {
    for (const file of (await contentsOf(root, omission.path))?.files.filter(isCode).slice(0, MOST_FILES) ?? []) {
      const loads = refersTo(file);
      const place = lines.find(({ text }) => loads(text));
      if (!place) continue;
      findings.push({
        ...finding,
        title: `The change loads ${displayPath(file)}, which git ignores`,
        detail:
          'It was not reviewed, and a commit would leave it out. To take it in, add it with "git add -f" and review again.',
        path: place.path,
        line: place.line,
        citations: [cite('result', place.path, place.line)],
      });
    }
  }
  return findings;
}
