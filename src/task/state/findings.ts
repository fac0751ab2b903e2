import type { Event } from '../../record/event.ts';
import { type Challenge, type Finding, isWorse, type RaisedFinding, Severity } from '../../record/finding.ts';
import type { FindingResolution } from '../../record/follow-up.ts';
import type { TaskRecord } from '../../record/task.ts';

/** The latest round's findings after an event, or undefined if it does not touch them. */
export function applyToFindings(task: TaskRecord, event: Event): Finding[] | undefined {
  const { findings } = task;
  const change = (id: string, update: (finding: Finding) => Partial<Finding>) =>
    findings.map((one) => (one.id === id ? { ...one, ...update(one) } : one));
  switch (event.type) {
    case 'lens-ended':
      return withRaised(task, event.findings).toSorted(worstFirst);
    case 'rounds-compared':
      return [...withRemarks(task, event.comparison.fates), ...carried(task, event.comparison.fates)].toSorted(
        worstFirst,
      );
    case 'challenged':
      return change(event.finding, (finding) => challenged(finding, event.challenge)).toSorted(worstFirst);
    case 'finding-decided': {
      const { decided } = event;
      const dismissed = decided.decision === 'dismissed';
      return change(event.finding, ({ queued }) => ({
        decided,
        status: dismissed ? 'dismissed' : 'open',
        queued: queued && !dismissed,
      }));
    }
    case 'findings-mended':
      return findings.map((one): Finding => {
        if (event.findings.includes(one.id) && one.status === 'open')
          return { ...one, status: 'mended', mendedBy: event.task };
        const isBack = one.status === 'mended' && one.mendedBy === event.task && !event.findings.includes(one.id);
        return isBack ? { ...one, status: 'open', mendedBy: undefined } : one;
      });
    case 'finding-queued':
      return change(event.finding, () => ({ queued: event.queued }));
    case 'sent-back':
      return findings.map((one) => (event.findings.includes(one.id) ? { ...one, queued: false } : one));
    case 'lens-answered':
      return change(event.finding, ({ exchanges }) => ({ exchanges: [...exchanges, event.exchange] }));
    default:
      return undefined;
  }
}

const citedBy = ({ citations }: RaisedFinding | Challenge) => citations.map(({ evidence }) => evidence);
const union = (...lists: string[][]) => [...new Set(lists.flat())];

function withRaised({ findings, round }: TaskRecord, raised: RaisedFinding[]): Finding[] {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  for (const one of raised) {
    const first = byId.get(one.duplicateOf ?? '');
    byId.set((first ?? one).id, first ? joined(first, one) : opened(one, round));
  }
  return [...byId.values()];
}

function opened(raised: RaisedFinding, round: number): Finding {
  return {
    ...raised,
    status: raised.dismissed ? 'dismissed' : 'open',
    decided: raised.dismissed ?? null,
    lenses: [raised.lens],
    evidence: union(citedBy(raised)),
    duplicates: [],
    challenge: null,
    exchanges: [],
    queued: false,
    round,
  };
}

function joined(first: Finding, duplicate: RaisedFinding): Finding {
  return {
    ...first,
    severity: isWorse(duplicate.severity, first.severity) ? duplicate.severity : first.severity,
    lenses: union(first.lenses, [duplicate.lens]),
    evidence: union(first.evidence, citedBy(duplicate)),
    duplicates: [...first.duplicates, duplicate],
  };
}

function challenged({ grade, evidence, severity }: Finding, challenge: Challenge): Partial<Finding> {
  const { outcome, reproduction, ratings } = challenge;
  const runs = reproduction ? [reproduction.test, ...reproduction.runs.map(({ log }) => log.evidence)] : [];
  return {
    challenge,
    // A milder rating is a model's word, which unblocks nothing.
    severity: ratings && isWorse(ratings.challenger, severity) ? ratings.challenger : severity,
    grade: outcome === 'upheld' && reproduction?.holds ? 'reproduced' : grade,
    evidence: union(evidence, citedBy(challenge), runs),
  };
}

/** A fault that is raised again keeps what the person made of it. A confirmation is of the very same code. */
function withRemarks({ id: task, findings, earlierRounds }: TaskRecord, resolutions: FindingResolution[]): Finding[] {
  const earlier = new Map(earlierRounds.flatMap((round) => round.findings).map((one) => [one.id, one]));
  return findings.map((finding) => {
    const old = earlier.get(resolutions.find(({ as }) => as === finding.id)?.finding ?? '');
    if (!old || finding.decided) return finding;
    const decided =
      old.decided && old.fingerprint === finding.fingerprint ? { ...old.decided, carriedFrom: task } : null;
    const exchanges = finding.exchanges.length > 0 ? finding.exchanges : old.exchanges;
    return { ...finding, decided, exchanges, queued: finding.queued || old.queued };
  });
}

function carried({ findings, earlierRounds }: TaskRecord, fates: FindingResolution[]): Finding[] {
  const earlier = new Map(earlierRounds.flatMap((round) => round.findings).map((one) => [one.id, one]));
  return fates
    .filter(({ outcome, finding }) => outcome === 'still-open' && !findings.some(({ id }) => id === finding))
    .map(({ finding: id, line = null, rerun }) => {
      const finding = earlier.get(id)!;
      return { ...finding, line, evidence: union(finding.evidence, rerun ? [rerun.evidence] : []) };
    });
}

function worstFirst(a: Finding, b: Finding): number {
  const rank = ({ grade, severity }: Finding) =>
    (grade === 'unsupported' ? 10 : 0) + Severity.options.indexOf(severity);
  return rank(a) - rank(b);
}
