import { omit, sumBy } from 'es-toolkit';
import type { ChangedFile, FileDiff } from '../../../record/change.ts';
import { isStanding } from '../../../record/finding.ts';
import { pageOf } from '../../../task/panel/pages.ts';
import type { PanelReplies } from '../../../task/panel/replies.ts';
import type { RepoPath } from '../../../record/path.ts';
import type { Task } from '../../../record/task.ts';
import { hunkMarks, requestForTests, unneededHunks, untestedPlaces } from '../../../task/views/hunks.ts';
import { versionOf, viewedPaths } from '../../../task/views/files.ts';

const MOST_UNTESTED = 30;
const MOST_DIFF_LINES = 3000;
const MOST_DIFF_CHARACTERS = 300_000;

export function liveRows(files: ChangedFile[], page: number): PanelReplies['live-files'] {
  return {
    files: pageOf(files, page).map((file) => ({ ...omit(file, ['hunks']), version: versionOf(file).hunks })),
    total: files.length,
    additions: sumBy(files, ({ additions }) => additions),
    deletions: sumBy(files, ({ deletions }) => deletions),
  };
}

export function fileRows(task: Task, files: ChangedFile[], page: number): PanelReplies['files'] {
  const [{ findings }, viewed] = [task, viewedPaths(task)];
  return pageOf(files, page).map(({ hunks, ...file }) => {
    const own = findings.filter((finding) => isStanding(finding) && finding.path === file.path);
    return {
      ...file,
      hunks: hunks.map(({ id }) => id),
      worst: own[0]?.severity ?? null,
      findings: own.length,
      viewed: viewed.has(file.path),
    };
  });
}

export function boundedDiff(files: FileDiff[], path: RepoPath): FileDiff | null {
  const file = files.find((one) => one.path === path) ?? files.find((one) => one.oldPath === path);
  const lines = file?.hunks.flatMap((hunk) => hunk.lines) ?? [];
  const characters = lines.reduce((sum, { text }) => sum + text.length, 0);
  return file && lines.length <= MOST_DIFF_LINES && characters <= MOST_DIFF_CHARACTERS ? file : null;
}

export function marksIn(task: Task, path: RepoPath): PanelReplies['hunk-marks'] {
  const marks = hunkMarks(task).filter((mark) => mark.path === path);
  const ids = new Set(
    marks.flatMap(({ evidence, survivors }) => [...evidence, ...survivors.map((one) => one.evidence)]),
  );
  return { marks, logs: task.evidence.filter(({ id }) => ids.has(id)) };
}

export function untestedOf(task: Task): PanelReplies['untested'] {
  const places = untestedPlaces(task);
  return {
    places: places.slice(0, MOST_UNTESTED),
    total: places.length,
    unneeded: unneededHunks(task),
    request: requestForTests(task) ?? null,
  };
}
