import { addedLines, cite, placeInResult, removedLines, without } from '../../evidence/changed-lines.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { FileDiff } from '../../record/change.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { count } from '../../record/text.ts';

const SNAPSHOT =
  /\.(snap|snapshot|ambr|golden)$|\.(approved|verified)\.\w+$|(^|\/)(__snapshots__|tap-snapshots)\/|-snapshots\//;
const EXPECTED_OUTPUT = /(^|[/_.-])(golden|expected|snapshots?)[/_.-]|\.(expected|stdout|stderr)$/;

export function isSnapshot(path: string): boolean {
  return (
    SNAPSHOT.test(path) ||
    (isTestPath(path) && EXPECTED_OUTPUT.test(path) && !/\.([cm]?[jt]sx?|py|go|rs|java)$/.test(path))
  );
}

/** A snapshot that loses or changes lines. One that only grows keeps all that it expected. */
export function snapshotFinding(diff: FileDiff): DraftFinding | undefined {
  const { path, oldPath = path, status } = diff;
  const added = addedLines(diff);
  const lost = without(removedLines(diff), added, ({ text }) => text.trim());
  const [first] = lost;
  if (status === 'added' || (!first && !(diff.binary && status !== 'renamed'))) return undefined;
  const replacement = first && added.find(({ line }) => line >= placeInResult(diff, first.line));
  return {
    rule: 'snapshot-rewritten',
    severity: 'medium',
    title: `A snapshot is ${status === 'deleted' ? 'deleted' : 'rewritten'}`,
    detail: `${first ? `${count(lost.length, 'line')} of the` : 'The'} output that a test expected is no longer expected. The test passes whether the new output is right or wrong.`,
    path,
    line: first ? placeInResult(diff, first.line) : null,
    citations: [
      first ? cite('base', oldPath, first.line) : { kind: 'file', path },
      ...(replacement ? [cite('result', path, replacement.line)] : []),
    ],
  };
}
