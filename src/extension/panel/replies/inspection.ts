import { pageOf } from '../../../task/panel/pages.ts';
import type { PanelReplies } from '../../../task/panel/replies.ts';
import { displayPath } from '../../../record/path.ts';
import { isRunning, type Task } from '../../../record/task.ts';
import { count, shorten } from '../../../record/text.ts';
import { readsText, unreadFiles } from '../../../task/state/verdict.ts';
import { auditedRows } from './audit.ts';
import { someOf } from './trim.ts';

/** How many things on the Inspection tab want a person's attention. */
export function gapCount(task: Task): number {
  const failed = task.lenses.filter(({ status }) => status === 'incomplete');
  const unmet = task.requests.filter(({ attestations }) => !attestations.length);
  const unread = task.auditReport?.gaps ?? unreadFiles(task);
  return failed.length + unmet.length + (isRunning(task) || !task.lenses.length ? 0 : unread.length);
}

const readersOf = ({ lenses }: Task) => lenses.filter((lens) => readsText(lens) && lens.status !== 'skipped');

/** Files by the lenses that read text. Those that nobody read come first. */
export function inspectionOf(task: Task, page: number): PanelReplies['inspection'] {
  if (task.audit)
    return auditedRows(
      task,
      readersOf(task).map(({ id }) => id),
      page,
    );
  const unread = new Set(unreadFiles(task));
  const lenses = readersOf(task).map(({ id, status, inspected, gaps }) => ({
    id,
    read: new Set(inspected),
    gaps: new Map(gaps.map(({ path, reason }) => [path, shorten(reason, 200)])),
    otherwise: status === 'incomplete' && 'the lens did not finish',
  }));
  const exempt = new Map(task.exempt.map(({ path, reason }) => [path, reason]));
  return pageOf([...new Set([...unread, ...task.files])], page).map((file) => ({
    path: file.path,
    cells: lenses.map(({ read, gaps, otherwise }) => read.has(file.path) || (gaps.get(file.path) ?? otherwise)),
    gap: unread.has(file) ? 'Nobody read it' : null,
    remark: exempt.has(file.path) ? `Exempt: ${exempt.get(file.path)}` : null,
  }));
}

export function lensesOf(task: Task): PanelReplies['lenses'] {
  const { lenses, requests, evidence, independence } = task;
  const rows = lenses.map(({ id, usesModel, required, why, status, reason, remark, inspected, opened, gaps }) => ({
    id,
    usesModel,
    required,
    why,
    status,
    reason: reason && shorten(reason, 2000),
    remark: remark && shorten(remark, 2000),
    inspected: inspected.length,
    opened: someOf(opened.map(displayPath)),
    gaps: someOf(gaps.map((gap) => `${displayPath(gap.path)}: ${gap.reason}`)),
    requests: requests
      .filter(({ lens }) => lens === id)
      .map((request) => ({ ...request, attached: evidence.filter((one) => request.attestations.includes(one.id)) })),
  }));
  const { findings, shared, pairs } = independence;
  const overlap = [
    `${shared} of ${count(findings, 'finding')} came from more than one lens.`,
    ...pairs.map((pair) => `${pair.lenses.join(' and ')} share ${pair.shared}.`),
  ];
  return { rows, readers: readersOf(task).map(({ id }) => id), overlap: findings ? someOf(overlap) : [] };
}
