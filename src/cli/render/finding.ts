import { reasonFor } from '../../record/agent.ts';
import {
  accountsOf,
  type Challenge,
  type Citation,
  type Exchange,
  type Finding,
  isStanding,
  stepsOf,
} from '../../record/finding.ts';
import type { Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { type LensStats, statsText } from '../../record/lens-stats.ts';
import type { Api } from '../../api/client.ts';
import { evidenceLabels, findingView } from '../../task/views/finding.ts';
import { dotted } from '../../task/views/text.ts';
import { indent } from './table.ts';

const LINES_SHOWN = 10;
const TEST_LINES_SHOWN = 30;
const RUNS = { passed: 'passes', failed: 'fails', new: 'lacks the code', broken: 'breaks' };

function findingLine(finding: Finding, task: Task): string {
  const { id, severity, title } = finding;
  const { place, facts, decision } = findingView(finding, task);
  return `${id} ${severity.toUpperCase()} ${title.replace(/\s+/g, ' ')}\n${indent(dotted(place, ...facts, decision), 3)}`;
}

function commentLines(task: Task, finding: Finding): string[] {
  return findingView(finding, task).comments.map(({ id, by, text }) => `${id} ${by}: ${text}`);
}

/** A finding that is dismissed or unsupported, with the way to its evidence. */
export function foldedFinding(finding: Finding, task: Task): string {
  const [first, ...more] = finding.evidence;
  const evidence = first && `countersign show ${task.id} ${first}${more.length ? `  # also ${more.join(' ')}` : ''}`;
  const lines = [...commentLines(task, finding), ...(evidence ? [evidence] : [])];
  return [findingLine(finding, task), ...lines.map((line) => indent(line, 3))].join('\n');
}

/** A finding above the stored bytes that it cites, and then what others say of it. */
export async function renderFinding(api: Api, task: Task, finding: Finding, records: LensStats[]): Promise<string> {
  const shown = new Set<string>();
  const cite = async (citations: Citation[]) => {
    const fresh = citations.filter((one) => shown.size < shown.add(JSON.stringify([one.evidence, one.lines])).size);
    return Promise.all(fresh.map((citation) => renderCitation(api, task, citation)));
  };
  const lines = [finding.detail];
  for (const [index, step] of stepsOf(finding).entries())
    lines.push(`Step ${index + 1}: ${step.step}`, indent((await cite([step])).join('\n')));
  lines.push(...(await cite(finding.citations)));
  for (const { lens, title, detail, citations } of finding.duplicates)
    lines.push(`In the words of ${lens}: ${title}`, indent([detail, ...(await cite(citations))].join('\n')));
  const { challenge } = finding;
  if (challenge) {
    const body = [...(await cite(challenge.citations)), ...(await reproductionLines(api, task, challenge))];
    lines.push(`Challenger (${challenge.model}): ${challenge.outcome}. ${challenge.reason}`, indent(body.join('\n')));
  }
  for (const exchange of finding.exchanges) lines.push(await renderExchange(api, task, exchange));
  lines.push(...commentLines(task, finding));
  for (const record of records.filter((one) => isWorthShowing(one, finding, task)))
    lines.push(`Record of ${record.lens}${record.model ? ` on ${record.model}` : ''}: ${statsText(record)}`);
  return [findingLine(finding, task), indent(lines.filter(Boolean).join('\n'), 3), ''].join('\n');
}

/** Under a lens's first finding, and only once its findings here have had some fate. */
function isWorthShowing(record: LensStats, finding: Finding, { findings }: Task): boolean {
  const raisedBy = (one: Finding) =>
    accountsOf(one).some(({ lens, model = null }) => lens === record.lens && model === record.model);
  const fates = record.confirmed + record.dismissed + record.reproduced + record.unsupported;
  return record.raised > 1 && fates > 0 && findings.find((one) => isStanding(one) && raisedBy(one)) === finding;
}

async function reproductionLines(api: Api, task: Task, { reproduction }: Challenge): Promise<string[]> {
  if (!reproduction) return [];
  const { holds, summary, test, runs } = reproduction;
  const outcomes = runs.map(({ side, outcome, log }) => `${side} ${RUNS[outcome]} (${log.evidence})`).join(', ');
  const failure = runs.find(({ side, log }) => side === 'result' && log.lines)?.log;
  if (!holds) return [`Its test (${test}) does not reproduce it. ${summary}`, `Runs: ${outcomes}`];
  return [
    await renderCitation(api, task, { evidence: test, lines: null }, TEST_LINES_SHOWN),
    `Runs: ${outcomes}`,
    ...(failure ? [await renderCitation(api, task, failure)] : []),
  ];
}

export async function renderExchange(api: Api, task: Task, exchange: Exchange): Promise<string> {
  const { by, question, answer, citations, unverified } = exchange;
  const cited = await Promise.all(citations.map((citation) => renderCitation(api, task, citation)));
  const lines = [`The lens: ${answer}`, ...cited, ...unverified.map((fault) => `A citation does not hold: ${fault}`)];
  return `${by} asked: ${question}\n${indent(lines.join('\n'))}`;
}

async function renderCitation(
  api: Api,
  task: Task,
  { evidence: id, lines }: Citation,
  most = LINES_SHOWN,
): Promise<string> {
  const evidence = task.evidence.find((one) => one.id === id)!;
  const page = await api.evidence({
    id: task.id,
    evidence: id,
    firstLine: lines?.start,
    count: Math.min(most, lines ? lines.end - lines.start + 1 : Infinity),
  });
  const width = String(page.firstLine + page.lines.length).length;
  const rows = page.lines.map(
    (text, index) => `${lines ? `${String(page.firstLine + index).padStart(width)} ` : ''}│ ${shorten(text, 200)}`,
  );
  const left = (lines?.end ?? page.lastLineOfAll) - (page.firstLine + rows.length - 1);
  const reason = evidence.kind === 'dependency' && reasonFor(task.claim, evidence.card.name);
  const labels = evidenceLabels(evidence, task);
  return [
    `${id} ${evidence.title}${labels.length ? ` (${labels.join(', ')})` : ''}`,
    ...rows.map((row) => indent(row)),
    ...(left > 0 ? [`  … ${left} more: countersign show ${task.id} ${id}`] : []),
    ...(reason ? [`  The implementer's claim: ${reason}`] : []),
  ].join('\n');
}
