import type { DiffLine, FileDiff } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import { splitLines } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { declaredTests, spelling } from '../../ecosystems/declarations.ts';
import type { Test } from '../observation.ts';
import type { CheckRuns } from '../run/check-runs.ts';

/** Lines that the change replaces in one place. */
export interface Edit {
  diff: FileDiff;
  removed: DiffLine[];
  added: DiffLine[];
  /** Where it is in the base, and in the result. */
  oldLine: number;
  newLine: number;
}

/** Where a tree spells a test's title. Without a file, `candidates` are searched. */
export async function findTest(
  test: Test,
  tree: FrozenTree,
  candidates: RepoPath[],
): Promise<{ path: RepoPath; line: number | null } | undefined> {
  const isNamed = (path: RepoPath) =>
    test.titles.some((title) =>
      path
        .replace(/\.\w+$/, '')
        .replaceAll('/', '.')
        .endsWith(`.${title}`),
    );
  const paths =
    test.file === null ? candidates.toSorted((a, b) => Number(isNamed(b)) - Number(isNamed(a))) : [test.file];
  for (const title of test.titles.toReversed()) {
    for (const path of paths) {
      const text = (await tree.readText(path)) ?? '';
      const at = text.search(spelling(title));
      if (at >= 0) return { path, line: splitLines(text.slice(0, at + 1)).length };
    }
  }
  return test.file !== null && (await tree.read(test.file)) ? { path: test.file, line: null } : undefined;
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
  const start = place?.line ?? Infinity;
  const declared = place ? declaredTests((await trees.base.readText(place.path)) ?? '') : [];
  const end = declared.find(({ line }) => line > start)?.line ?? Infinity;
  const words = new Set(`${test?.name} ${test?.message}`.match(/[\w.]+/g));

  const ranked = diffs.flatMap(editsOf).map((edit) => {
    const sameFile = (edit.diff.oldPath ?? edit.diff.path) === place?.path;
    const inside = sameFile && edit.oldLine < end && edit.oldLine + Math.max(1, edit.removed.length) > start;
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
