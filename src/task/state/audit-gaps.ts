import { groupBy } from '../../base/group-by.ts';
import { auditReportOf } from './audit-report.ts';
import { displayPath } from '../../record/path.ts';
import type { TaskRecord } from '../../record/task.ts';
import { count, nameSome } from '../../record/text.ts';

const MOST_REASONS = 4;

/** Why an audit has not earned `clear`, apart from its challenges. */
export function* uninspectedFiles(task: TaskRecord): Generator<string> {
  const { audit, lenses } = task;
  const report = auditReportOf(task);
  if (!audit || !report) {
    yield 'The code has not been mapped.';
    return;
  }
  for (const { id, usesModel, status, required, reason } of lenses) {
    if (status === 'skipped' && required) yield `The policy requires the ${id} lens, which was skipped. ${reason}`;
    // What a specialist left undone is named below, by its files and its work.
    else if (!usesModel && status !== 'done') yield `The ${id} lens did not finish. ${reason}`;
  }
  if (report.exempt === report.files) yield 'The scope holds no code to audit.';
  const groups = [...groupBy(report.gaps, ({ reason }) => reason)].toSorted(([, a], [, b]) => b.length - a.length);
  for (const [reason, gaps] of groups.slice(0, MOST_REASONS)) {
    const paths = gaps.map(({ path }) => displayPath(path));
    yield `Not covered: ${nameSome(paths, 3)} (${reason.replace(/\.$/, '')}).`;
  }
  const rest = groups.slice(MOST_REASONS).flatMap(([, gaps]) => gaps).length;
  if (rest) yield `${count(rest, 'more file is', 'more files are')} not covered, for other reasons.`;
  if (!audit.arbiter) return;

  const undone = audit.work.filter(({ state }) => state !== 'done');
  for (const { lane, lens, reason } of undone) {
    if (lane === 'planning') yield `The ${lens} specialist has made no plan. ${reason ?? ''}`.trim();
    if (lane === 'exploring') yield `The ${lens} explorer did not finish. ${reason ?? ''}`.trim();
  }
  const { joined, traced } = report.flows;
  if (traced < joined) yield `${joined - traced} of ${count(joined, 'candidate flow')} went untraced.`;
  if (!audit.joined && !report.gaps.length) yield 'The facts have not been joined into flows.';
}
