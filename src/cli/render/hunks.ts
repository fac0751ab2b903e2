import { displayPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { count } from '../../record/text.ts';
import { detailsOf, hunkMarks } from '../../task/views/hunks.ts';
import { indent, section } from './table.ts';

const MOST_SHOWN = 30;

/** What a person must read for themselves comes first. */
export function hunksText(task: Task): string {
  const marks = hunkMarks(task).toSorted((a, b) => Number(b.tone === 'warning') - Number(a.tone === 'warning'));
  const active = marks.filter(({ hasBehaviour }) => hasBehaviour);
  const texts = active.slice(0, MOST_SHOWN).map((mark) => {
    const { id, path, line, label, evidence, survivors } = mark;
    const logs = [...new Set([...evidence, ...survivors.map((one) => one.evidence)])];
    const details = [
      ...detailsOf(mark),
      ...(logs.length > 0
        ? [`countersign show ${task.id} ${logs[0]}${logs.length > 1 ? `  # also ${logs.slice(1).join(', ')}` : ''}`]
        : []),
    ];
    return [`${displayPath(path)}:${line} (${id}): ${label}`, ...details.map((text) => indent(text))].join('\n');
  });
  const [more, inert] = [active.length - MOST_SHOWN, marks.length - active.length];
  return section('Hunks', [
    ...texts,
    ...(more > 0 ? [`${more} more are in --json.`] : []),
    ...(inert > 0 ? [`${count(inert, 'hunk changes', 'hunks change')} only comments, formatting, types or docs.`] : []),
  ]);
}
