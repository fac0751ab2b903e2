import type { DiffLine, FileDiff } from '../../record/change.ts';
import { splitLines } from '../../record/text.ts';
import { declaredTests } from '../../ecosystems/declarations.ts';
import type { Test } from '../observation.ts';
import type { CheckRuns } from '../run/check-runs.ts';
import { blockAt, findTest } from './test-source.ts';

/** Lines that the change replaces in one place. */
export interface Edit {
  diff: FileDiff;
  removed: DiffLine[];
  added: DiffLine[];
  /** Where it is in the base, and in the result. */
  oldLine: number;
  newLine: number;
}

/** The edits to tests, fixtures or the test command that most likely changed what a failing original test expects. */
export async function editsBehind(test: Test | undefined, { grafts, trees }: CheckRuns): Promise<Edit[]> {
  const diffs = [...grafts.tests, ...grafts.config];
  const place =
    test &&
    (await findTest(
      test,
      trees.base,
      diffs.map((diff) => diff.oldPath ?? diff.path),
    ));
  const lines = place ? splitLines((await trees.base.readText(place.path)) ?? '') : [];
  const { start, end } = place?.line ? blockAt(lines, place.line) : { start: Infinity, end: Infinity };
  const words = new Set(`${test?.name} ${test?.message}`.match(/[\w.]+/g));

  const isOwnFile = ({ diff }: Edit) => (diff.oldPath ?? diff.path) === place?.path;
  const isInside = (edit: Edit) =>
    isOwnFile(edit) && edit.oldLine <= end && edit.oldLine + Math.max(1, edit.removed.length) > start;
  // Where the test itself is as it was, the cause is a table, a helper or a fixture, and never another test.
  const others = declaredTests(lines.join('\n')).map(({ line }) => blockAt(lines, line));
  const isInOther = (edit: Edit) =>
    isOwnFile(edit) && place?.line && others.some((other) => other.start < edit.oldLine && edit.oldLine <= other.end);

  const ranked = diffs.flatMap(editsOf).flatMap((whole) => {
    const [sameFile, inside] = [isOwnFile(whole), isInside(whole)];
    if (!inside && isInOther(whole)) return [];
    const edit = inside ? within(whole, start, end) : whole;
    const shared = new Set(
      edit.removed.flatMap(({ text }) => text.match(/[\w.]+/g) ?? []).filter((word) => words.has(word)),
    );
    return {
      edit,
      inside,
      score: (inside ? 100 : 0) + (edit.removed.length > 0 ? 20 : 0) + (sameFile ? 2 : 0) + Math.min(shared.size, 15),
    };
  });
  const [best, ...rest] = ranked.toSorted((a, b) => b.score - a.score);
  if (!best) return [];
  return [best, ...rest.filter(({ inside, edit }) => inside && edit.removed.length > 0).slice(0, 2)].map(({ edit }) =>
    withoutNewTests(edit),
  );
}

/** One edit may run through several tests of a line each. Where it replaces line for line, each has its own part. */
function within(edit: Edit, start: number, end: number): Edit {
  if (edit.removed.length !== edit.added.length) return edit;
  const [from, to] = [Math.max(0, start - edit.oldLine), end - edit.oldLine + 1];
  const [removed, added] = [edit.removed.slice(from, to), edit.added.slice(from, to)];
  return { ...edit, removed, added, oldLine: edit.oldLine + from, newLine: edit.newLine + from };
}

/** A test that is added right below an edited one is no part of its expectation. */
function withoutNewTests(edit: Edit): Edit {
  const next = edit.added.findIndex(({ text }, at) => at > 0 && declaredTests(text).length > 0);
  const replacesOne = edit.removed.some(({ text }) => declaredTests(text).length > 0);
  return next < 0 || replacesOne ? edit : { ...edit, added: edit.added.slice(0, next) };
}

function editsOf(diff: FileDiff): Edit[] {
  return diff.hunks.flatMap((hunk) => {
    const edits: Edit[] = [];
    let [oldLine, newLine] = [hunk.oldStart, hunk.newStart];
    let open: Edit | undefined;
    for (const line of hunk.lines) {
      if (line.kind === 'context') open = undefined;
      else {
        if (!open) edits.push((open = { diff, removed: [], added: [], oldLine, newLine }));
        open[line.kind].push(line);
      }
      if (line.oldLine !== null) oldLine = line.oldLine + 1;
      if (line.newLine !== null) newLine = line.newLine + 1;
    }
    return edits;
  });
}
