import type { CheckReport, Proof } from '../../record/check.ts';
import type { Event, EventOf, LensChoice } from '../../record/event.ts';
import { type Finding, showsGaming } from '../../record/finding.ts';
import { withEvidence } from '../../record/hunks.ts';
import { marksIn, withKnownFailures } from '../../record/known-failures.ts';
import type { AgentStatus, LensRun, Round, TaskRecord } from '../../record/task.ts';
import { applyToAudit } from './audit.ts';
import { applyToFindings } from './findings.ts';

export function emptyRound(round: number): Round {
  return {
    round,
    origin: 'start',
    source: null,
    implementer: null,
    claim: null,
    baseTree: null,
    resultTree: null,
    files: [],
    leftOut: [],
    sandbox: null,
    checks: [],
    report: null,
    proof: null,
    independentTest: null,
    requireProof: [],
    exempt: [],
    lenses: [],
    estimate: null,
    audit: null,
    findings: [],
    requests: [],
    comparison: null,
    sentBack: [],
    notices: [],
    problem: null,
  };
}

/** The fields of a task that belong to its current round. */
export function roundOf(task: Round): Round {
  const keys = Object.keys(emptyRound(0)) as (keyof Round)[];
  return { ...emptyRound(0), ...Object.fromEntries(keys.map((key) => [key, task[key]])) };
}

/** What an event changes in the current round. */
export function applyToRound(task: TaskRecord, event: Event): Partial<Round> {
  const findings = applyToFindings(task, event);
  const changes = { audit: applyToAudit(task.audit, event), ...changesOf(task, event) };
  return findings ? { ...changes, findings, proof: proofOf(task.report, findings) } : changes;
}

/** An original test that now fails holds the proof down until a person has decided on it, and gaming until it is dismissed. */
function proofOf(report: CheckReport | null, findings: Finding[]): Proof | null {
  const doubts = findings.filter(({ rule }) => rule === 'original-test-fails');
  const settled = doubts.length > 0 && doubts.every(({ decided }) => decided);
  const earned = (settled ? report?.proofIfConfirmed : undefined) ?? report?.proof ?? null;
  return earned === 'proven' && findings.some(showsGaming) ? 'passing' : earned;
}

function changesOf(round: TaskRecord, event: Event): Partial<Round> {
  switch (event.type) {
    case 'round-started': {
      const { origin, baseTree, leftOut, checks, sandbox = null, source = null } = event;
      const number = Math.max(round.round, ...round.earlierRounds.map((one) => one.round)) + 1;
      // Until an implementer starts, the work is still that of the last one.
      const work = { implementer: round.implementer && abandoned(round.implementer), claim: round.claim };
      return { ...emptyRound(number), ...work, origin, source, baseTree, leftOut, checks, sandbox };
    }
    case 'agent-started':
      return event.profile.role === 'implementer' ? { implementer: { exit: null, step: '' }, claim: null } : {};
    case 'agent-ended':
      return round.agents.some(({ id, role }) => id === event.agent && role === 'implementer')
        ? { implementer: { exit: event.exit, step: event.message } }
        : {};
    case 'claimed':
      return { claim: event.claim };
    case 'taken-over':
      return { round: 1, origin: event.type, baseTree: event.baseTree, resultTree: event.resultTree };
    case 'progressed':
      return event.notice ? { notices: [...round.notices, event.text] } : {};
    case 'frozen':
      return {
        ...event.change,
        files: withEvidence(event.change.files),
        leftOut: distinct([...round.leftOut, ...event.change.leftOut]),
      };
    case 'checked':
      return {
        report: event.report,
        proof: proofOf(event.report, round.findings),
        files: withEvidence(round.files, event.report.hunks),
      };
    case 'test-tried':
      return { independentTest: event.independentTest };
    case 'failures-marked':
      return { report: round.report && withKnownFailures(round.report, [...marksIn(round.report), ...event.marks]) };
    case 'lenses-chosen': {
      const { lenses, requireProof, exempt, estimate = null } = event;
      return { lenses: lenses.map(startLens), requireProof, exempt, estimate };
    }
    case 'planned': {
      const isDropped = ({ id, usesModel }: LensRun) =>
        usesModel && !event.plan.proposals.some(({ lens }) => lens === id);
      const skipped = 'You took it out of the plan.';
      return { lenses: round.lenses.map((lens) => (isDropped(lens) ? startLens({ ...lens, skipped }) : lens)) };
    }
    case 'review-retried':
      return {
        problem: null,
        lenses: abandonLenses(round.lenses).map((lens) => (event.lenses.includes(lens.id) ? startLens(lens) : lens)),
      };
    case 'lens-ended': {
      const { lens, requests = [] } = event;
      return {
        lenses: round.lenses.map((one) => (one.id === lens && event.work === undefined ? endLens(one, event) : one)),
        requests: [...round.requests, ...requests.map((request) => ({ ...request, lens, attestations: [] }))],
      };
    }
    case 'evidence-stored': {
      const { evidence } = event;
      if (evidence.kind !== 'attestation') return {};
      return {
        requests: round.requests.map((one) =>
          one.id === evidence.request ? { ...one, attestations: [...one.attestations, evidence.id] } : one,
        ),
      };
    }
    case 'rounds-compared':
      return { comparison: event.comparison };
    case 'sent-back':
      return { sentBack: [...round.sentBack, { findings: event.findings, task: event.task }] };
    case 'round-ended':
      return {
        problem: event.problem,
        lenses: abandonLenses(round.lenses),
        implementer: round.implementer && abandoned(round.implementer),
      };
    default:
      return {};
  }
}

/** For a round that is over: an agent that is still at work was cut off. */
export function abandoned<Agent extends Pick<AgentStatus, 'exit' | 'step'>>(agent: Agent): Agent {
  return agent.exit ? agent : { ...agent, exit: 'stopped', step: 'It was interrupted.' };
}

/** For a round that is over: a lens that is still running will never finish. */
export function abandonLenses(lenses: LensRun[]): LensRun[] {
  return lenses.map((lens) =>
    lens.status === 'running' ? { ...lens, status: 'incomplete', reason: 'The round ended before it did.' } : lens,
  );
}

function startLens(choice: LensChoice): LensRun {
  const status = choice.skipped === null ? 'running' : 'skipped';
  return { ...choice, status, reason: choice.skipped, inspected: [], notInspected: [], gaps: [], opened: [] };
}

function endLens(lens: LensRun, { incomplete, inspected, gaps, remark, opened = [] }: EventOf<'lens-ended'>): LensRun {
  const status = incomplete === null ? 'done' : 'incomplete';
  return {
    ...lens,
    status,
    reason: incomplete,
    inspected,
    notInspected: gaps.map(({ path }) => path),
    gaps,
    remark,
    opened,
  };
}

/** A round that goes on from earlier work meets the same omissions again. */
function distinct(leftOut: Round['leftOut']): Round['leftOut'] {
  return [...new Map(leftOut.map((one) => [`${one.reason}\0${one.path}`, one])).values()];
}
