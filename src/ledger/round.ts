import type { Event, EventOf, LensChoice } from '../record/event.ts';
import { type Finding, type RaisedFinding, Severity } from '../record/finding.ts';
import type { LensRun, Round } from '../record/task.ts';

export function emptyRound(round: number): Round {
  return {
    round,
    origin: 'start',
    baseTree: null,
    resultTree: null,
    files: [],
    leftOut: [],
    sandbox: null,
    checks: [],
    report: null,
    proof: null,
    requireProof: [],
    exempt: [],
    lenses: [],
    findings: [],
    notices: [],
    problem: null,
  };
}

/** The fields of a task that belong to its latest round. */
export function roundOf(task: Round): Round {
  const keys = Object.keys(emptyRound(0)) as (keyof Round)[];
  return { ...emptyRound(0), ...Object.fromEntries(keys.map((key) => [key, task[key]])) };
}

/** What an event changes in the latest round. */
export function applyToRound(round: Round, event: Event): Partial<Round> {
  switch (event.type) {
    case 'round-started': {
      const { origin, baseTree, leftOut, checks, sandbox } = event;
      return { ...emptyRound(round.round + 1), origin, baseTree, leftOut, checks, sandbox };
    }
    case 'progressed':
      return event.notice ? { notices: [...round.notices, event.text] } : {};
    case 'frozen':
      return { ...event.change, leftOut: [...round.leftOut, ...event.change.leftOut] };
    case 'checked':
      return { report: event.report, proof: event.report.proof };
    case 'lenses-chosen':
      return { lenses: event.lenses.map(startLens), requireProof: event.requireProof, exempt: event.exempt };
    case 'lens-ended':
      return {
        lenses: round.lenses.map((lens) => (lens.id === event.lens ? endLens(lens, event) : lens)),
        findings: [...round.findings, ...event.findings.map(openFinding)].toSorted(worstFirst),
      };
    case 'finding-decided': {
      const { decided } = event;
      const status = decided.decision === 'dismissed' ? 'dismissed' : 'open';
      return { findings: round.findings.map((one) => (one.id === event.finding ? { ...one, status, decided } : one)) };
    }
    case 'round-ended':
      return { problem: event.problem, lenses: abandonLenses(round.lenses) };
    default:
      return {};
  }
}

/** For a round that is over: a lens that is still running will never finish. */
export function abandonLenses(lenses: LensRun[]): LensRun[] {
  return lenses.map((lens) =>
    lens.status === 'running' ? { ...lens, status: 'incomplete', reason: 'The round ended before it did.' } : lens,
  );
}

function startLens(choice: LensChoice): LensRun {
  const status = choice.skipped === null ? 'running' : 'skipped';
  return { ...choice, status, reason: choice.skipped, inspected: [], notInspected: [], gaps: [] };
}

function endLens(lens: LensRun, { incomplete, inspected, gaps, remark }: EventOf<'lens-ended'>): LensRun {
  const status = incomplete === null ? 'done' : 'incomplete';
  return { ...lens, status, reason: incomplete, inspected, notInspected: gaps.map(({ path }) => path), gaps, remark };
}

function openFinding(raised: RaisedFinding): Finding {
  const evidence = [...new Set(raised.citations.map((citation) => citation.evidence))];
  return { ...raised, status: 'open', decided: null, lenses: [raised.lens], evidence };
}

function worstFirst(a: Finding, b: Finding): number {
  const rank = ({ grade, severity }: Finding) =>
    (grade === 'unsupported' ? 10 : 0) + Severity.options.indexOf(severity);
  return rank(a) - rank(b);
}
