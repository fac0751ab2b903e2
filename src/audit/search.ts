import { type Audit, Lane, type Work } from '../record/audit.ts';
import { awaitsChallenge } from '../record/finding.ts';
import { challenge } from '../review/challenge/challenger.ts';
import { examine } from './auditor.ts';
import { auditOf, type AuditContext } from './audit-context.ts';
import { factText } from './board.ts';
import type { Earlier } from './earlier.ts';
import { joinFacts } from './flows.ts';
import { drain, enqueue, inTeam, type NewWork, requireMeans } from './queue.ts';
import { divide } from './shares.ts';

const NEAR_LINES = 2;

const isFresh = ({ carried }: Pick<Work, 'carried'>) => carried === undefined;

/**
 * The deep part of an audit: both lanes, the flows that their facts make, and the arbiter. Each step skips what the
 * ledger shows as done. `approval` waits for the person, and comes before every agent.
 */
export async function search(
  auditContext: AuditContext,
  earlier: Earlier | undefined,
  approval: () => Promise<void>,
): Promise<void> {
  const { reviewContext, challenger } = auditContext;
  const { ledger } = reviewContext.session;

  async function run(lane: Lane): Promise<void> {
    const due = (work: Work) => work.lane === lane && work.state === 'queued';
    await drain(
      (work) => due(work) && !isFresh(work),
      auditContext,
      (work) => earlier!.carry(work, lane, reviewContext),
    );
    if ((await auditOf(reviewContext)).work.some(due)) await approval();
    await drain(due, auditContext, (work, model) => examine(work, lane, model, auditContext));
  }

  const { plan, work } = await auditOf(reviewContext);
  if ((plan!.files.length || plan!.explorers) && !work.some((one) => one.lane !== 'planning' && isFresh(one))) {
    await approval();
    await enqueue(reviewContext, lanesOf(await auditOf(reviewContext), auditContext));
  }
  await run('coverage');
  await run('exploring');
  await enqueue(reviewContext, candidates(await auditOf(reviewContext), auditContext, earlier), { joined: true });
  await run('tracing');

  await inTeam((await ledger.task()).findings.filter(awaitsChallenge), auditContext, async (finding) => {
    await earlier?.carryChallenge(finding, reviewContext);
  });
  const due = (await ledger.task()).findings.filter(awaitsChallenge);
  if (due.length) await approval();
  await inTeam(due, auditContext, async (finding) => {
    const failure = await challenge(finding, challenger, reviewContext);
    const { exit, step } = (await ledger.task()).agents.find(({ id }) => id === `challenger:${finding.id}`)!;
    requireMeans({ exit: exit!, message: step, failure });
  });
}

function lanesOf({ plan }: Audit, { map }: AuditContext): NewWork[] {
  const { proposals, explorers } = plan!;
  return [
    ...divide(plan!, map).map((share) => ({ lane: Lane.enum.coverage, ...share })),
    ...Array.from({ length: explorers }, (_, at) => ({
      lane: Lane.enum.exploring,
      lens: proposals[at % proposals.length]!.lens,
    })),
  ];
}

/** Whether a path runs through all the files of another, and by its faulty line. */
function covers(route: Work['route'], other: Work['route']): boolean {
  const { path, line } = other.at(-1)!;
  return (
    route.some((place) => place.path === path && Math.abs(place.line - line) <= NEAR_LINES) &&
    other.every((one) => route.some((place) => place.path === one.path))
  );
}

/** The paths that are not given out yet. */
function candidates(
  { facts, work, plan }: Audit,
  { map, lenses }: AuditContext,
  earlier: Earlier | undefined,
): NewWork[] {
  const team = plan!.proposals.map(({ lens }) => lens);
  const tracer = team.includes('data-flow') ? 'data-flow' : team[0]!;
  const joined = joinFacts(facts, map).map((flow) => {
    const route = flow.map((fact) => ({ path: fact.path, line: fact.line, text: factText(fact) }));
    return { lens: tracer, route, carried: earlier?.traceOf(route) };
  });
  const standing = earlier?.standingTraces() ?? [];
  const shaken = (earlier?.shaken(new Set([...work, ...joined, ...standing].map(({ carried }) => carried))) ?? [])
    // A flow that is traced again anyway needs no second tracer.
    .filter(({ lane, route }) => lane !== 'tracing' || !joined.some((one) => isFresh(one) && covers(one.route, route)))
    .map(({ lens, route }) => ({ lens: lenses.some(({ id }) => id === lens) ? lens : tracer, route }));
  const given = new Set(work.map(({ route }) => JSON.stringify(route)));
  return [...joined, ...standing, ...shaken]
    .filter(({ route }) => given.size < given.add(JSON.stringify(route)).size)
    .map((one) => ({ lane: Lane.enum.tracing, ...one }));
}
