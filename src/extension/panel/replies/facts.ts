import type { Audit } from '../../../record/audit.ts';
import type { ChangedFile } from '../../../record/change.ts';
import { type Finding, isStanding, Severity } from '../../../record/finding.ts';
import { dotted } from '../../../task/views/text.ts';
import type { SummaryItem } from '../../../task/panel/replies.ts';
import { isRunning, type Task } from '../../../record/task.ts';
import { count, nameSome } from '../../../record/text.ts';
import { unreadFiles } from '../../../task/state/verdict.ts';
import { fact, finished, names, raisedBy, titles } from './fact.ts';
import { checks, tests } from './proof-facts.ts';

const isDisputed = (finding: Finding) => isStanding(finding) && finding.challenge?.outcome === 'disputed';

export function cardsOf({ evidence, round }: Task) {
  return evidence.flatMap((one) => (one.kind === 'dependency' && one.round === round ? [one] : []));
}

/** The answer that the panel opens on: which code, what the checks proved, whether tests were touched, what is open. */
export function headlineFacts(task: Task): SummaryItem[] {
  if (task.audit) return [code(task, task.audit), surface(task.audit), inspection(task), open(task, false)];
  return [change(task), checks(task), tests(task), open(task, false)];
}

/** What a person sees before accepting. */
export function checklistOf(task: Task): SummaryItem[] {
  const findings = [open(task, true), disputes(task)];
  const stale = task.stale
    ? [fact('Stale', 'Its files have changed', 'warning', ['Nothing has checked them as they are.'])]
    : [];
  if (task.audit) return [...stale, ...findings, inspection(task)];
  return [...stale, checks(task), tests(task), ...findings, dependencies(task), permissions(task), inspection(task)];
}

function disputes({ findings }: Task): SummaryItem {
  const disputed = findings.filter(isDisputed);
  if (!disputed.length) return fact('Disputed', 'None', 'good');
  return fact('Disputed', count(disputed.length, 'finding'), 'warning', titles(disputed));
}

function change(task: Task): SummaryItem {
  const { files, brief } = task;
  // A bundle's own trees hold only the changed files, so those of its sender are the ones to name.
  const { baseTree, resultTree } = task.bundle ?? task;
  const sum = (key: keyof ChangedFile & ('additions' | 'deletions')) => files.reduce((all, file) => all + file[key], 0);
  const [strayed, cards] = [raisedBy(task, 'scope').length > 0, cardsOf(task).length];
  const remarks = [
    strayed ? 'out of scope' : brief.scope.length > 0 && finished(task, 'scope') && 'in scope',
    cards > 0 && count(cards, 'dependency change'),
    `tree ${baseTree?.slice(0, 7)} → ${resultTree?.slice(0, 7)}`,
  ];
  const headline = `${count(files.length, 'file')}, +${sum('additions')} −${sum('deletions')}`;
  return fact('Change', headline, strayed ? 'warning' : 'neutral', [dotted(...remarks)], 'Changes');
}

function code({ resultTree }: Task, { map }: Audit): SummaryItem {
  const languages = nameSome(
    map.languages.map(({ language }) => language),
    3,
  );
  return fact(
    'Code',
    count(map.files.length, 'file'),
    'neutral',
    [languages, `tree ${resultTree?.slice(0, 7)}`].filter(Boolean),
    'Inspection',
  );
}

function surface({ map }: Audit): SummaryItem {
  const headline = `${count(map.entries, 'entry point')}, ${count(map.sinks, 'sink')}`;
  return fact('Map', headline, 'neutral', [`${count(map.imports, 'import')} between the files`], 'Inspection');
}

function open(task: Task, listed: boolean): SummaryItem {
  const standing = task.findings.filter(isStanding);
  const chosen = task.lenses.filter(({ status }) => status !== 'skipped');
  const done = chosen.filter(({ status }) => status === 'done').length;
  const tallies = Severity.options
    .map((severity) => [standing.filter((finding) => finding.severity === severity).length, severity] as const)
    .filter(([amount]) => amount);
  const tally = (amount: number, word: string) => amount > 0 && `${amount} ${word}`;
  const resolved = task.comparison?.fates.filter(({ outcome }) => outcome === 'resolved').length ?? 0;
  const remarks = [
    tally(resolved, `resolved since round ${task.comparison?.round}`),
    tally(standing.filter(({ grade }) => grade === 'reproduced').length, 'reproduced'),
    tally(standing.filter(isDisputed).length, 'disputed'),
    chosen.length > 0 && `${done} of ${count(chosen.length, 'lens', 'lenses')} finished`,
  ];
  const whole = chosen.length > 0 && done === chosen.length;
  const none = whole ? 'None' : chosen.length || isRunning(task) ? 'None so far' : 'Not reviewed';
  const calm = standing.length || isRunning(task) ? 'neutral' : whole ? 'good' : 'warning';
  const worst = tallies[0]?.[1];
  return fact(
    'Open findings',
    tallies.map((pair) => pair.join(' ')).join(', ') || none,
    worst === 'high' ? 'bad' : worst === 'medium' ? 'warning' : calm,
    listed ? titles(standing) : [dotted(...remarks)],
    'Findings',
  );
}

function dependencies(task: Task): SummaryItem {
  const cards = cardsOf(task).map(({ card }) => card);
  const raised = raisedBy(task, 'dependencies');
  if (!cards.length && !raised.length) return unchanged(task, 'Dependencies', 'dependencies');
  const changes = cards.map(({ name, before, after }) => `${name}: ${before ?? 'absent'} → ${after ?? 'absent'}`);
  const headline = count(cards.length || raised.length, 'change');
  return fact('Dependencies', headline, 'warning', cards.length ? changes : titles(raised), 'Changes');
}

function permissions(task: Task): SummaryItem {
  // Dismissing a finding does not undo the change of permission that it tells of.
  const raised = task.findings.filter(({ lenses, grade }) => lenses.includes('permissions') && grade !== 'unsupported');
  if (!raised.length) return unchanged(task, 'Permissions', 'permissions');
  return fact('Permissions', count(raised.length, 'change'), 'warning', titles(raised), 'Findings');
}

function unchanged(task: Task, label: string, lens: string): SummaryItem {
  if (finished(task, lens)) return fact(label, 'No change found', 'good');
  return fact(label, 'Not examined', 'warning', [`The ${lens} lens did not finish.`], 'Inspection');
}

function inspection(task: Task): SummaryItem {
  if (task.auditReport) {
    const { covered, files, exempt, carried, gaps } = task.auditReport;
    const remarks = [
      gaps.length > 0 && count(gaps.length, 'gap'),
      carried > 0 && `${carried} unchanged`,
      exempt > 0 && `${exempt} exempt`,
      !task.audit?.arbiter && 'by rules only',
    ];
    const tone = isRunning(task) ? 'neutral' : gaps.length ? 'warning' : 'good';
    return fact('Covered', `${covered} of ${files - exempt}`, tone, [dotted(...remarks)].filter(Boolean), 'Inspection');
  }
  const unread = unreadFiles(task);
  const gaps = [
    ...(unread.length ? [`No lens read ${names(unread)}.`] : []),
    ...task.lenses.filter(({ status }) => status === 'incomplete').map(({ id }) => `The ${id} lens did not finish.`),
    ...task.requests
      .filter(({ attestations }) => !attestations.length)
      .map(({ lens, text }) => `${lens} asks: ${text}`),
    ...(task.leftOut.length ? [`Left out of the review: ${names(task.leftOut)}.`] : []),
  ];
  if (gaps.length) return fact('Inspection', count(gaps.length, 'gap'), 'warning', gaps, 'Inspection');
  const headline = task.exempt.length ? 'Every file was read or is exempt' : 'Every file was read';
  return fact('Inspection', headline, 'good', task.brief.noModel ? ['By rules only: no model read the change.'] : []);
}
