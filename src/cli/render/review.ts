import type { ResultOf } from '../../api/client.ts';
import { estimateText, formatUsd } from '../../record/budget.ts';
import { displayPath } from '../../record/path.ts';
import type { LensRun, Task } from '../../record/task.ts';
import { count, nameSome } from '../../record/text.ts';
import { indent, section, table } from './table.ts';
import { commentPlace } from '../../task/views/finding.ts';
import { groupBy } from '../../base/group-by.ts';

export function lensesText({ lenses, independence }: Task): string {
  const { oneModel, findings, shared, pairs } = independence;
  const plain = lenses.filter((lens) => !lens.usesModel && lens.status === 'done' && !lens.gaps.length);
  const unpaid = lenses.filter((lens) => lens.usesModel && lens.status === 'skipped' && !lens.required);
  const idsOf = (some: LensRun[]) => some.map(({ id }) => id).join(', ');
  const overlaps = pairs.map(({ lenses: [one, other], shared: both }) => `${one} and ${other} ${both}`);
  return section('Lenses', [
    plain.length ? `${idsOf(plain)}: done` : '',
    ...lenses.filter((lens) => !plain.includes(lens) && !unpaid.includes(lens)).map(lensText),
    ...[...groupBy(unpaid, ({ reason }) => reason)].map(([reason, some]) => `${idsOf(some)}: skipped. ${reason}`),
    shared
      ? `Overlap: ${shared} of ${count(findings, 'finding')} came from several lenses (${nameSome(overlaps)}).`
      : '',
    oneModel ? `Every agent used ${oneModel}, so they may share blind spots.` : '',
  ]);
}

function lensText({ id, usesModel, why, status, reason, gaps, opened, remark }: LensRun): string {
  const unread = gaps.map((gap) => `${displayPath(gap.path)} (${gap.reason})`);
  const details = [
    usesModel && `Chosen: ${why}`,
    opened.length > 0 && `Beyond the diff: ${nameSome(opened)}`,
    unread.length > 0 && `Not inspected: ${nameSome(unread, 3)}`,
    remark && `It says it did not inspect: ${remark}`,
  ];
  return [`${id}: ${status}${reason ? `. ${reason}` : ''}`, indent(details.filter(Boolean).join('\n'))]
    .join('\n')
    .trim();
}

export function independentTestText({ id, independentTest }: Task): string {
  if (!independentTest) return '';
  const { summary, trial } = independentTest;
  const runs = trial?.runs.map(({ log }) => log.evidence).join(', ');
  return section('Independent test', [
    summary,
    trial ? `countersign show ${id} ${trial.test}  # its runs: ${runs}` : '',
  ]);
}

export function requestsText({ requests, evidence, round }: Task): string {
  const loose = evidence.filter((one) => one.kind === 'attestation' && one.request === null && one.round === round);
  return [
    section(
      'What the lenses asked for',
      requests.map(({ id, lens, kind, text, attestations }) => {
        const state = attestations.length ? `answered by ${attestations.join(', ')}` : 'unmet';
        return `${id} ${lens} asks for ${kind === 'evidence' ? 'evidence' : 'a smaller diff'} (${state}): ${text}`;
      }),
    ),
    section(
      "Attached on a person's word",
      loose.map(({ id, title }) => `${id} ${title}`),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function comparisonText({ id, kind, comparison, parent }: Task): string {
  if (!comparison) return '';
  const { round, changed, fates } = comparison;
  const words = { resolved: 'resolved', 'raised-again': 'raised again', 'still-open': 'still open' };
  const files = changed.length
    ? `Changed: ${nameSome(changed.map(displayPath))} (countersign diff ${id} --since-last)`
    : 'No file changed.';
  const taken = parent && round === 1 ? `task ${parent.task}` : undefined;
  const isRerun = taken && kind === 'review';
  return section(isRerun ? `What models found in ${taken}` : `Since ${taken ?? `round ${round}`}`, [
    isRerun ? '' : files,
    ...fates.map(({ finding, title, outcome, as, reason, rerun }) => {
      const heading = `${finding} ${words[outcome]}${as ? ` as ${as}` : ''}: ${title}`;
      return `${heading}\n${indent(reason + (rerun ? ` See ${rerun.evidence}.` : ''), 3)}`;
    }),
  ]);
}

export function commentsText({ comments, sentBack, id, round }: Task): string {
  const loose = comments.filter(({ finding, sent }) => !finding && !sent);
  const fixes = sentBack.filter(({ task }) => task !== id);
  return section('Comments', [
    ...loose.map((one) => `${one.id} ${one.by}${one.at ? ` on ${commentPlace(one, { round })}` : ''}: ${one.text}`),
    ...fixes.map(({ findings, task }) => `${findings.join(', ') || 'Comments'} went to the fix ${task}.`),
  ]);
}

export function costText({ agents, estimate }: Task): string {
  const paid = agents.filter(({ cost }) => cost.tokens);
  const rows = paid.map(({ id, model, cost }) => [id, model ?? '', count(cost.tokens, 'token'), formatUsd(cost.usd)]);
  return rows.length
    ? section('Cost', [table(rows), estimate ? `The review's estimate: ${estimateText(estimate)}` : ''])
    : '';
}

export function reviewEstimateText({ files, lenses, estimate }: ResultOf<'estimateReview'>): string {
  if (!files.length) return 'There is no change to review.';
  const rows = lenses.filter(({ usesModel }) => usesModel).map(({ id, why, skipped }) => [id, skipped ?? why]);
  return [
    `${count(files.length, 'file')} changed. Nothing was run or spent.`,
    section('Model lenses', [table(rows)]),
    estimate ? estimateText(estimate) : 'No model would be used.',
  ].join('\n');
}
