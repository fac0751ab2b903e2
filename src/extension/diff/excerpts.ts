import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Evidence } from '../../record/evidence.ts';
import { type Citation, type Finding, stepsOf } from '../../record/finding.ts';
import { placeText } from '../../task/views/text.ts';
import type { Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import type { Api } from '../../api/client.ts';
import { fenced, literal } from './markdown.ts';

const MOST_LINES = 5;
const MOST_STEPS = 3;
const LONGEST_LINE = 160;

/** The thread stands on the finding's own line, so evidence from elsewhere tells the reader more. A flow shows its steps. */
export function mostTelling(task: Task, finding: Finding): Citation[] {
  const { citations, path, line } = finding;
  const steps = stepsOf(finding);
  if (steps.length > 0) return [steps[0]!, ...steps.slice(1).slice(1 - MOST_STEPS)];
  const isOwnLine = ({ evidence, lines }: Citation) => {
    const stored = task.evidence.find(({ id }) => id === evidence);
    return stored?.kind === 'code' && stored.side === 'result' && stored.path === path && lines?.start === line;
  };
  return [...citations.filter((one) => !isOwnLine(one)), ...citations].slice(0, 1);
}

/** The first cited lines as they are stored, in Markdown. */
export async function excerptOf(api: Api, task: Task, { evidence, lines }: Citation): Promise<string> {
  const stored = task.evidence.find(({ id }) => id === evidence);
  if (!stored) return '';
  const count = Math.min(lines ? lines.end - lines.start + 1 : Infinity, MOST_LINES);
  const page = await api.evidence({ id: task.id, evidence, firstLine: lines?.start, count });
  const more = (lines?.end ?? page.lastLineOfAll) >= page.firstLine + count;
  const text = [
    ...page.lines.map((one) => shorten(stripVTControlCharacters(one), LONGEST_LINE)),
    ...(more ? ['…'] : []),
  ];
  const language = stored.kind === 'code' ? posix.extname(stored.path).slice(1) : 'text';
  return `*${literal(captionOf(stored, page.firstLine).replace(/\s+/g, ' '))}*\n\n${fenced(text.join('\n'), language)}`;
}

function captionOf(stored: Evidence, line: number): string {
  if (stored.kind !== 'code') return stored.title;
  return `${placeText(stored.path, line)}${stored.side === 'base' ? ', before the change' : ''}`;
}
