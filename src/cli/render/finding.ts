import { reasonFor } from '../../record/agent.ts';
import type { Citation, Finding } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import { indent } from './table.ts';

const LINES_SHOWN = 10;

export function findingLine({ id, severity, title, path, line, lenses, grade, decided }: Finding): string {
  const where = path === null ? [] : [displayPath(path) + (line === null ? '' : `:${line}`)];
  const decision = decided ? [`${decided.decision} by ${decided.by}${decided.reason && `: ${decided.reason}`}`] : [];
  return `${id} ${severity.toUpperCase()} ${title.replace(/\s+/g, ' ')}\n${indent([...where, lenses.join(', '), grade, ...decision].join(' · '), 3)}`;
}

/** A finding above the stored bytes that it cites. */
export async function renderFinding(supervisor: Supervisor, task: Task, finding: Finding): Promise<string> {
  const cited = await Promise.all(finding.citations.map((citation) => renderCitation(supervisor, task, citation)));
  return [findingLine(finding), indent([finding.detail, ...cited].filter(Boolean).join('\n'), 3), ''].join('\n');
}

async function renderCitation(supervisor: Supervisor, task: Task, { evidence: id, lines }: Citation): Promise<string> {
  const evidence = task.evidence.find((one) => one.id === id)!;
  const page = await supervisor.evidence(task.id, id, {
    firstLine: lines?.start,
    count: Math.min(LINES_SHOWN, lines ? lines.end - lines.start + 1 : Infinity),
  });
  const width = String(page.firstLine + page.lines.length).length;
  const rows = page.lines.map(
    (text, index) => `${lines ? `${String(page.firstLine + index).padStart(width)} ` : ''}│ ${shorten(text, 200)}`,
  );
  const left = (lines?.end ?? page.lastLineOfAll) - (page.firstLine + rows.length - 1);
  const reason = evidence.kind === 'dependency' && reasonFor(task.claim, evidence.card.name);
  return [
    `${id} ${evidence.title}${evidence.kind === 'code' && evidence.side === 'base' ? ' (before the change)' : ''}`,
    ...rows.map((row) => indent(row)),
    ...(left > 0 ? [`  … ${left} more: countersign show ${task.id} --evidence ${id}`] : []),
    ...(reason ? [`  The implementer's claim: ${reason}`] : []),
  ].join('\n');
}
