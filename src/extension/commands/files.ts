/** The commands that go through a change file by file. */
import * as z from 'zod';
import { type ChangedFile, Side } from '../../record/change.ts';
import { displayPath, RepoPath } from '../../record/path.ts';
import { TaskAddress } from '../../task/panel/actions.ts';
import { viewedPaths } from '../../task/views/files.ts';
import { type Place, placeOf } from '../diff/frozen-files.ts';
import type { Editor, Subject } from '../editor.ts';
import { flash } from '../notify.ts';
import { addressIn, addressOf, onTask, onTaskAt, shownOf } from './subject.ts';

const CONTEXT_LINES = 3;

const Clicked = z.object({
  address: TaskAddress,
  finding: z.string().optional(),
  path: RepoPath.optional(),
  side: Side.optional(),
  line: z.int().optional(),
});

function firstChangeIn({ path, hunks: [hunk] }: ChangedFile): Place {
  const line = hunk && hunk.newStart > 1 ? hunk.newStart + Math.min(CONTEXT_LINES, hunk.newLines - 1) : null;
  return { path, side: 'result', line };
}

/** The files in the order in which they come after the current one, which is last. */
function filesAhead(subject: Subject, direction: 1 | -1): ChangedFile[] {
  const all = direction === 1 ? subject.task.files : subject.task.files.toReversed();
  const from = all.findIndex(({ path }) => path === subject.editor.position.pathIn(addressOf(subject))) + 1;
  return [...all.slice(from), ...all.slice(0, from)];
}

async function goTo(subject: Subject, file: ChangedFile): Promise<void> {
  const { files } = subject.task;
  flash(`File ${files.findIndex(({ path }) => path === file.path) + 1} of ${files.length}: ${displayPath(file.path)}`);
  await subject.editor.navigator.openFile(shownOf(subject), firstChangeIn(file));
}

async function toggleViewed(subject: Subject): Promise<void> {
  const { editor, api, task } = subject;
  const path = editor.position.pathIn(addressOf(subject));
  const before = viewedPaths(task);
  const isChanged = task.files.some((file) => file.path === path);
  const viewed = !before.has(path!);
  if (isChanged) await api.markViewed({ id: task.id, files: [path!], viewed });
  if (isChanged && !viewed) return;
  const next = filesAhead(subject, 1).find((file) => file.path !== path && !before.has(file.path));
  if (next) await goTo(subject, next);
  else flash('Every file is viewed.');
}

/** The focus stays in the view, so that its keys go on working. */
async function openRow(subject: Subject, { finding: id, path, side, line }: z.infer<typeof Clicked>): Promise<void> {
  const { editor, task } = subject;
  const finding = task.findings.find((one) => one.id === id);
  const file = task.files.find((one) => one.path === path);
  const place = finding
    ? placeOf(task, finding)
    : line
      ? { path: path!, side: side!, line }
      : file && firstChangeIn(file);
  if (finding) editor.navigator.select(shownOf(subject), finding.id);
  if (place) await editor.navigator.openFile(shownOf(subject), place, { preserveFocus: true });
  else editor.panels.open(addressOf(subject), { finding: id, preserveFocus: true });
}

export function fileCommands(editor: Editor): Record<string, (target?: unknown) => unknown> {
  const onFiles = (act: (subject: Subject) => Promise<void>) => (target: unknown) => {
    // Keys can come faster than they are served, and each must start from where the last one led.
    const address = addressIn(target) ?? editor.navigator.activeTask() ?? editor.position.address;
    const run = () => onTask(editor, address, ({ task }) => task.files.length > 0 && !task.cleanedUp, act);
    return (last = last.then(run, run));
  };
  let last = Promise.resolve();
  const step = (direction: 1 | -1) =>
    onFiles(async (subject) => {
      const [file] = filesAhead(subject, direction);
      if (file) await goTo(subject, file);
    });
  return {
    nextFile: step(1),
    previousFile: step(-1),
    toggleViewed: onFiles(toggleViewed),
    filterFindings: () => editor.files.chooseFilter(),
    openRow(target) {
      const clicked = Clicked.parse(target);
      return onTaskAt(editor, clicked.address, (subject) => openRow(subject, clicked));
    },
  };
}
