import { formatUsd } from '../../record/budget.ts';
import type { ChangedFile } from '../../record/change.ts';
import { isStanding } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import { rolledBackHunks } from '../../task/decisions.ts';
import { isDerived, workOf } from '../../task/rounds.ts';
import { proofSummary, proofText } from '../../task/views/proof.ts';
import type { Task } from '../../record/task.ts';
import { count, nameSome } from '../../record/text.ts';
import type { Api } from '../../api/client.ts';
import { cautionsOf, decisionTexts, labelsOf, reasonsOf } from '../../task/views/task.ts';
import { hintsFor } from './advice.ts';
import { auditText } from './audit.ts';
import { checksText } from './checks.ts';
import { foldedFinding, renderFinding } from './finding.ts';
import { commentsText, comparisonText, costText, independentTestText, lensesText, requestsText } from './review.ts';
import { indent, section, table } from './table.ts';
import { hunksText } from './hunks.ts';

/** The answer first, then what it rests on. */
export async function renderTask(api: Api, task: Task): Promise<string> {
  const standing = task.findings.filter(isStanding);
  const folded = task.findings.filter((finding) => !isStanding(finding));
  const { claim } = task;
  const marks = marksOf(task);
  const findings = [];
  const records = standing.length ? await api.lensStats() : [];
  for (const finding of standing) findings.push(await renderFinding(api, task, finding, records));
  return [
    header(task),
    bundleText(task),
    section('Decisions', decisionTexts(task)),
    section(
      'Waiting for you',
      task.questions.map(({ asker, action, rule }) => `${asker}: ${action}\n${indent(rule)}`),
    ),
    comparisonText(task),
    section('Findings', findings).trimEnd(),
    section(
      'Dismissed or unsupported',
      folded.map((finding) => foldedFinding(finding, task)),
    ),
    requestsText(task),
    commentsText(task),
    auditText(task),
    section('Changes', [table(task.files.map((file) => fileRow(file, marks)))]),
    hunksText(task),
    section('Hunks that you left out', [table(excludedRows(task))]),
    section(
      'Left out',
      task.leftOut.map(({ path, reason }) => `${displayPath(path)}: ${reason}`),
    ),
    checksText(task),
    independentTestText(task),
    task.audit ? '' : lensesText(task),
    task.audit ? '' : costText(task),
    section(
      "The implementer's claim, which is not evidence",
      claim ? [claim.summary, ...claim.unverified.map((text) => `Not verified: ${text}`)] : [],
    ),
    section('Notices', task.notices),
    effectsText(task),
    section(
      'Next',
      hintsFor(task).map((step) => `countersign ${step}`),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function bundleText({ bundle }: Task): string {
  if (!bundle) return '';
  const { task, exportedBy, exportedAt, reasons } = bundle;
  return section("From a bundle, on its sender's word", [
    `Task ${task}, exported by ${exportedBy} at ${exportedAt}.`,
    ...reasons.map((reason) => `- ${reason}`),
  ]);
}

export function effectsText({ effects }: Task): string {
  return section(
    'Restoring files does not undo',
    effects.map(
      ({ kind, detail }) => `${kind}: ${detail}${kind === 'credential' ? '. Revoke it if you doubt the agent' : ''}`,
    ),
  );
}

function header(task: Task): string {
  const { id, brief, verdict, state, round, origin, cost, seconds, sandbox, report } = task;
  const facts = [
    ...(verdict ? [verdict.toUpperCase()] : []),
    state,
    ...(round > 1 && origin !== 'start' ? [`round ${round} (${origin})`] : []),
    ...(cost.tokens ? [`${formatUsd(cost.usd)}, ${count(cost.tokens, 'token')}`] : []),
    `${Math.round(seconds)} s`,
    ...(sandbox?.sandboxed ? ['Sandboxed'] : []),
    ...labelsOf(task),
  ];
  return [
    `${id} ${brief.goal}`,
    facts.join(' · '),
    ...(report ? [`Proof: ${proofText(task)}. ${proofSummary(task)}${report.partial ? ' (partial)' : ''}`] : []),
    ...[...cautionsOf(task), ...reasonsOf(task)].map((reason) => `- ${reason}`),
    ...(sandbox?.reason ? [`No sandbox: ${sandbox.reason}`] : []),
  ].join('\n');
}

/** A round of chosen hunks does not hold the others, which can still be taken back in. */
function excludedRows(task: Task): string[][] {
  const files = isDerived(task) ? (workOf(task)?.files ?? []) : [];
  return files.flatMap(({ path, hunks }) => {
    const ids = hunks
      .filter(({ id }) => task.excludedHunks.includes(id))
      .map(({ id, newStart }) => `${id}@${newStart}`);
    return ids.length > 0 ? [[displayPath(path), nameSome(ids, 12)]] : [];
  });
}

function marksOf(task: Task): Map<string, string> {
  const marked = (ids: string[], mark: string) => ids.map((id) => [id, ` (${mark})`] as const);
  return new Map([...marked(task.excludedHunks, 'left out'), ...marked(rolledBackHunks(task), 'rolled back')]);
}

function fileRow(
  { status, path, oldPath, binary, additions, deletions, hunks }: ChangedFile,
  marks: Map<string, string>,
): string[] {
  const name = (oldPath ? `${displayPath(oldPath)} → ` : '') + displayPath(path);
  const ids = hunks.map(({ id, newStart }) => `${id}@${newStart}${marks.get(id) ?? ''}`);
  return [
    status,
    name,
    binary ? 'binary' : `+${additions} -${deletions}`,
    ids.length ? `hunks ${nameSome(ids, 12)}` : '',
  ];
}
