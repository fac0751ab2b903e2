import { pick } from 'es-toolkit';
import { accountsOf, type Finding, isStanding } from '../../../record/finding.ts';
import type { FindingResolution } from '../../../record/follow-up.ts';
import { pageOf } from '../../../task/panel/pages.ts';
import type { FindingReply, FindingRow, PanelReplies } from '../../../task/panel/replies.ts';
import type { Task } from '../../../record/task.ts';
import { shorten } from '../../../record/text.ts';
import { isNewFinding } from '../../../task/views/finding.ts';

const MOST_FATES = 200;

/** Every finding of every round, in the lists that the panel shows. Only the first is never folded. */
export function groupsOf({ round, findings, earlierRounds }: Task) {
  const groups: { name: string; round: number; findings: Finding[] }[] = [
    { name: 'open', round, findings: findings.filter(isStanding) },
    { name: 'dismissed', round, findings: findings.filter(({ status }) => status === 'dismissed') },
    { name: 'mended', round, findings: findings.filter(({ status }) => status === 'mended') },
    { name: 'unsupported', round, findings: findings.filter((one) => one.status === 'open' && !isStanding(one)) },
    ...earlierRounds
      .toReversed()
      .map((one) => ({ name: `round ${one.round}`, round: one.round, findings: one.findings })),
  ];
  return groups.filter((group) => group.findings.length);
}

function latestResolutions(task: Task): Map<string, FindingResolution> {
  const fates = [...task.earlierRounds, task].flatMap(({ comparison }) => comparison?.fates ?? []);
  return new Map(fates.map((resolution) => [resolution.finding, resolution]));
}

export function findingRows(task: Task, group: string, page: number): FindingRow[] {
  const fates = latestResolutions(task);
  const findings = groupsOf(task).find(({ name }) => name === group)?.findings ?? [];
  return pageOf(findings, page).map((finding) => ({
    ...pick(finding, ['id', 'severity', 'grade', 'title', 'path', 'line', 'lenses', 'queued']),
    outcome: finding.challenge?.outcome ?? null,
    confirmed: finding.decided?.decision === 'confirmed',
    dismissed: finding.status === 'dismissed',
    isNew: isNewFinding(finding, task),
    resolved: fates.get(finding.id)?.outcome === 'resolved',
  }));
}

export function findingReply(task: Task, id: string | null, round: number): FindingReply | null {
  for (const group of groupsOf(task).filter((one) => one.round === round)) {
    const index = group.findings.findIndex((one) =>
      id === null ? isStanding(one) : accountsOf(one).some((said) => said.id === id),
    );
    const finding = group.findings[index];
    if (!finding) continue;
    const resolution = latestResolutions(task).get(finding.id);
    const answers = finding.exchanges.flatMap(({ citations }) => citations);
    const cited = new Set([
      ...finding.evidence,
      ...answers.map(({ evidence }) => evidence),
      resolution?.rerun?.evidence,
    ]);
    return {
      finding,
      place: { round, group: group.name, index },
      evidence: task.evidence.filter((one) => cited.has(one.id)),
      comments: task.comments.filter((comment) => comment.finding === finding.id),
      resolution: resolution ?? null,
    };
  }
  return null;
}

/** The resolved come first: the rest are also in the list of open findings. */
export function resolutionsOf({ comparison, evidence }: Task): PanelReplies['fates'] {
  return (comparison?.fates ?? [])
    .toSorted((a, b) => Number(b.outcome === 'resolved') - Number(a.outcome === 'resolved'))
    .slice(0, MOST_FATES)
    .map((resolution) => ({
      ...resolution,
      log: evidence.find(({ id }) => id === resolution.rerun?.evidence) ?? null,
    }));
}

/** A comment on a finding goes only with that finding, so it marks it too. */
export function outboxOf({ comments, findings }: Task): PanelReplies['outbox'] {
  const unsent = comments.filter(({ sent }) => !sent);
  const isMarked = (one: Finding) =>
    one.queued || (isStanding(one) && unsent.some(({ finding }) => finding === one.id));
  const idsOf = (some: Finding[]) => some.map(({ id }) => id);
  const [marked, open] = [findings.filter(isMarked), findings.filter(isStanding)];
  const blocking = open.filter(({ severity }) => severity === 'high');
  return {
    comments: unsent.map((one) => ({ ...one, text: shorten(one.text, 2000) })),
    queued: idsOf(marked),
    suggested: idsOf(marked.length > 0 ? marked : blocking.length > 0 || open.length > 1 ? blocking : open),
  };
}
