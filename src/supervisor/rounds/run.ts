import { once, sumBy } from 'es-toolkit';
import { Meter } from '../../agent/meter.ts';
import { noteEffect, type Session } from '../../agent/session.ts';
import { userName } from '../../git/checkout.ts';
import type { Lease } from '../../ledger/lease.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { allowedHosts, isHidden } from '../../policy/judge.ts';
import { alteredChecks } from '../../policy/layers.ts';
import { redactData } from '../../policy/redact-data.ts';
import type { FileDiff, Omission, TreeId } from '../../record/change.ts';
import type { Problem, TaskKind } from '../../record/event.ts';
import { asFailure, type Failure } from '../../record/failure.ts';
import type { Task } from '../../record/task.ts';
import { runLenses } from '../../review/review.ts';
import { diffTrees } from '../../workspace/diff.ts';
import { withRoom } from '../../workspace/disk/trim.ts';
import { trimTasks } from '../tasks/clean-up.ts';
import { ignoredLeftOut } from '../../workspace/supplies.ts';
import { keepTrees } from '../../workspace/trees.ts';
import { runAudit } from '../audit/run.ts';
import type { RepositoryContext } from '../context.ts';
import { updateLensStats } from '../tasks/lens-stats.ts';
import { withAllowed } from '../local/in-force.ts';
import { askThrough } from './questions.ts';
import { notice, type RoundContext } from './context.ts';
import { examine, openReview, startTester } from './examine.ts';
import { implement } from './implement.ts';
import { type PreparedRound, prepareRound } from './prepare.ts';
import { recordChange } from './record-change.ts';
import type { RoundSpec } from './spec.ts';
import { watchedSandbox } from './watched-sandbox.ts';
import { requireConsent } from './unsandboxed.ts';
import { reviewerModel } from '../../agent/acp/reviewer.ts';

const STOP_POLL_MS = 150;

export interface Started {
  id: string;
  /** The number of events before this round's. */
  since: number;
}

export interface Held {
  ledger: Ledger;
  lease: Lease;
}

/**
 * The one way in which a round begins: of a task that the caller holds, whose lease it takes over, or of a new one.
 * A refusal rejects before anything is recorded. Later faults are in the task's `problem`.
 */
export async function startRound(repo: RepositoryContext, spec: RoundSpec, task: Held | TaskKind): Promise<Started> {
  const naming = userName(repo.workspace.root);
  naming.catch(() => undefined);
  const round = await prepareRound(repo, spec);
  let held: Held | undefined;
  const release = () => round.sandbox.close().finally(() => held?.lease.release());
  try {
    const by = await naming;
    const { ledger } = (held = typeof task === 'string' ? await create(repo, task, round, by) : task);
    const { events: since } = await ledger.task();
    await begin(repo, ledger, round, by);
    const done = runToEnd(repo, ledger, round, release).then(() => repo.tasks.read(ledger));
    done.catch(() => undefined);
    repo.rounds.set(ledger.id, done);
    return { id: ledger.id, since };
  } catch (error) {
    await release();
    throw error;
  }
}

/** The task when the round that this process has started is over. */
export function endOfRound(repo: RepositoryContext, id: string): Promise<Task> {
  const done = repo.rounds.get(id);
  return done?.finally(() => repo.rounds.get(id) === done && repo.rounds.delete(id)) ?? repo.tasks.get(id);
}

async function create({ tasks, workspace }: RepositoryContext, kind: TaskKind, round: PreparedRound, owner: string) {
  const brief = await redactData(round.brief, round.redactor);
  const [replay, parent] = [round.replay !== undefined, round.parent ?? undefined];
  return tasks.create({ type: 'created', kind, root: workspace.root, brief, owner, replay, parent, turn: round.turn });
}

async function begin(
  { workspace }: RepositoryContext,
  ledger: Ledger,
  round: PreparedRound,
  by: string,
): Promise<void> {
  const { origin, baseTree, resultTree, source, policy, sandbox, redactor, retry } = round;
  const { budget, hash } = policy;
  await keepTrees(workspace, ledger.id, [baseTree, resultTree]);
  await round.before?.(ledger, by);
  if (retry) {
    await ledger.append({ type: 'review-retried', by, lenses: retry, budget });
    return;
  }
  // Each round decides anew which ignored files stay out.
  const leftOut = round.leftOut.filter(({ ignored }) => !ignored);
  const { checks, rules } = await redactData({ checks: round.checks, rules: policy }, redactor);
  const rest = { origin, baseTree, source, leftOut, checks, budget, sandbox: sandbox.status, policy: { hash, rules } };
  await ledger.append({ type: 'round-started', ...rest });
}

async function runToEnd(
  repo: RepositoryContext,
  ledger: Ledger,
  round: PreparedRound,
  release: () => Promise<void>,
): Promise<void> {
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, repo.closing]);
  const stopWatch = setInterval(() => {
    ledger.task().then(
      (task) => task.stopRequested && stop.abort(),
      () => stop.abort(),
    );
  }, STOP_POLL_MS);
  try {
    const context = await contextOf(repo, ledger, round, signal);
    const fault = await (round.retry ? retryStages(context, round) : runStages(context, round)).catch(
      (error: unknown) => error,
    );
    const problem = signal.aborted ? STOPPED : fault ? await redactData(problemOf(fault), round.redactor) : null;
    await withRoom(repo.workspace, () => ledger.append({ type: 'round-ended', problem }));
    await updateLensStats(repo, ledger);
  } finally {
    clearInterval(stopWatch);
    await release();
  }
  // Trimming is housekeeping: what it cannot free now, the next round's will.
  await trimTasks(repo).catch(() => undefined);
}

const STOPPED: Problem = { kind: 'incomplete', code: 'stopped', message: 'The task was stopped.' };

export function problemOf(error: unknown): Problem {
  const { kind, code, message } = asFailure(error, 'The round');
  return { kind, code, message };
}

/** Whatever the implementer leaves is frozen and reviewed, however it ended. Gives back the first thing that went wrong. */
async function runStages(context: RoundContext, round: PreparedRound): Promise<Failure | undefined> {
  for (const text of round.notices ?? []) await notice(context.session, text);
  const altered = alteredChecks(round.policy);
  if (altered) {
    const text = `This tree's policy drops or alters checks that ${altered.name} has: ${altered.ids.join(', ')}.`;
    await notice(context.session, text);
  }
  await context.approveReviewer?.();
  const over = new AbortController();
  try {
    const work = round.implement
      ? await implement(context, round.resultTree, round.instructions ?? [], () => startTester(context, over.signal))
      : { tree: round.resultTree, leftOut: [], fault: undefined };
    const diffs = await freeze(context, work.tree, work.leftOut);
    if ((await context.session.ledger.task()).kind === 'audit') return await runAudit(context);
    if (!diffs.length || context.session.signal.aborted) return work.fault;
    const fault = await examine(context, work.tree, diffs);
    return work.fault ?? fault;
  } finally {
    // With no change to test, the tester spends no more.
    over.abort();
    await context.writing?.catch(() => undefined);
  }
}

async function retryStages(
  context: RoundContext,
  { baseTree, resultTree, retry = [] }: PreparedRound,
): Promise<Failure | undefined> {
  const task = await context.session.ledger.task();
  if (task.kind === 'audit') {
    if (!task.resultTree) await freeze(context, resultTree, []);
    return runAudit(context);
  }
  const { reviewContext, resources } = openReview(
    context,
    resultTree,
    await diffTrees(context.repo.workspace, baseTree, resultTree),
  );
  return runLenses(retry, reviewContext, resources);
}

async function freeze(
  { repo, base, session, harness }: RoundContext,
  resultTree: TreeId,
  omitted: Omission[],
): Promise<FileDiff[]> {
  return recordChange(repo.workspace, session.ledger, { baseTree: base.id, resultTree }, async (changed) => [
    ...omitted,
    ...(await ignoredLeftOut(repo.workspace, resultTree, { ...harness.scratch, changed })),
  ]);
}

export async function contextOf(
  repo: RepositoryContext,
  ledger: Ledger,
  round: PreparedRound,
  signal: AbortSignal,
): Promise<RoundContext> {
  const { workspace } = repo;
  const { root, home } = workspace;
  const { brief, base, rules, lenses, policy, local, sandbox, redactor, reviewerAgent } = round;
  const checks = round.checks.map((check) => withAllowed(check, local));
  const { cost, agentSeconds } = await ledger.task();
  // Dollars that are known count against the limit, also beside some that are not.
  const usd = sumBy([...(await ledger.entries())], ({ event }) => (event.type === 'model-used' ? (event.usd ?? 0) : 0));
  const ask = askThrough(repo, ledger, redactor, signal);
  const meter = new Meter(policy.budget, { ...cost, usd, seconds: agentSeconds }, !brief.noModel);
  const session: Session = { ledger, home, policy, redactor, meter, ask, signal };
  const onProgress = async (text: string) => {
    await ledger.append({ type: 'progressed', text: await redactor.text(text) });
  };
  const hosts = [...allowedHosts(policy, 'implementer'), ...local.hosts];
  const shared = { task: ledger.id, sandbox: watchedSandbox(sandbox, session), signal, onProgress };
  const harness: RoundContext['harness'] = {
    workspace,
    ledger,
    redactor,
    hosts,
    known: local.known,
    fresh: round.fresh,
    isHurried: round.isHook,
    scratch: {
      ...shared,
      hidden: (path) => isHidden(policy, path),
      hiddenKey: JSON.stringify(policy.layers),
      base: base.id,
      granted: local.files,
      setup: local.setup,
      hosts,
    },
    services: { ...shared, root, home, ask, onEffect: (effect) => noteEffect(session, effect) },
  };
  const outside =
    reviewerAgent &&
    reviewerModel(reviewerAgent, { sandbox: shared.sandbox, attended: repo.frontEnd.attended }, session);
  const models = outside ? { ...round.models, reviewer: outside, challenger: outside } : round.models;
  return {
    repo,
    brief,
    base,
    rules,
    checks,
    lenses,
    models,
    session,
    harness,
    approveReviewer: outside?.approve,
    requireConsent: once(() => requireConsent(sandbox, session)),
  };
}
