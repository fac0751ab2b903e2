import { isTestPath } from '../../ecosystems/test-files.ts';
import { Meter } from '../../agent/meter.ts';
import { noteEffect, type Session } from '../../agent/session.ts';
import type { Lease } from '../../ledger/lease.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { allowedHosts, isHidden } from '../../policy/judge.ts';
import { alteredChecks } from '../../policy/layers.ts';
import { redactData } from '../../policy/redact-data.ts';
import { changedFileOf, type FileDiff, type Omission, type TreeId } from '../../record/change.ts';
import type { Problem } from '../../record/event.ts';
import { asFailure, type Failure } from '../../record/failure.ts';
import type { Task } from '../../record/task.ts';
import { diffTrees } from '../../workspace/diff.ts';
import { trimDisk } from '../../workspace/disk.ts';
import { ignoredLeftOut } from '../../workspace/supplies.ts';
import { keepTrees } from '../../workspace/trees.ts';
import { runAudit } from '../audit/run.ts';
import type { Desk } from '../host.ts';
import { updateLensRecords } from '../lens-records.ts';
import { withAllowed } from '../local/in-force.ts';
import { askThrough } from '../questions.ts';
import { notice, type RoundContext } from './context.ts';
import { examine } from './examine.ts';
import { implement } from './implement.ts';
import type { PreparedRound } from './prepare.ts';
import { watchedSandbox } from './watched-sandbox.ts';

const STOP_POLL_MS = 150;

export interface Started {
  id: string;
  /** The number of events before this round's. */
  since: number;
  /** The task when its round is over. What went wrong in the round is in `problem`. */
  done: Promise<Task>;
}

interface Held {
  ledger: Ledger;
  lease: Lease;
}

interface Job {
  /** Records its start. */
  begin(): Promise<void>;
  /** Gives back the first thing that went wrong. */
  work(context: RoundContext): Promise<Failure | undefined>;
}

/** `before` records what led to the round. */
export function startRound(
  desk: Desk,
  held: Held,
  round: PreparedRound,
  before?: () => Promise<void>,
): Promise<Started> {
  const { origin, baseTree, resultTree, policy, sandbox, redactor } = round;
  // Each round decides anew which ignored files stay out.
  const leftOut = round.leftOut.filter(({ ignored }) => !ignored);
  const { ledger } = held;
  return launch(desk, held, round, {
    async begin() {
      await keepTrees(desk.workspace, ledger.id, [baseTree, resultTree]);
      await before?.();
      const { checks, rules } = await redactData({ checks: round.checks, rules: policy }, redactor);
      const { budget, hash } = policy;
      const rest = { origin, baseTree, leftOut, checks, budget, sandbox: sandbox.status, policy: { hash, rules } };
      await ledger.append({ type: 'round-started', ...rest });
    },
    work: (context) => runStages(context, round),
  });
}

/** Begins a job on a round, and runs it to its end whatever happens. It takes over the lease and the sandbox. */
export async function launch(desk: Desk, { ledger, lease }: Held, round: PreparedRound, job: Job): Promise<Started> {
  const release = () => round.sandbox.close().finally(() => lease.release());
  let since: number;
  try {
    since = (await ledger.task()).events;
    await job.begin();
  } catch (error) {
    await release();
    throw error;
  }
  const done = runToEnd(desk, ledger, round, job, release).then(() => desk.tasks.read(ledger));
  return { id: ledger.id, since, done };
}

async function runToEnd(
  desk: Desk,
  ledger: Ledger,
  round: PreparedRound,
  job: Job,
  release: () => Promise<void>,
): Promise<void> {
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, desk.closing]);
  const stopWatch = setInterval(() => {
    ledger.task().then(
      (task) => task.stopRequested && stop.abort(),
      () => stop.abort(),
    );
  }, STOP_POLL_MS);
  try {
    const fault = await job.work(await contextOf(desk, ledger, round, signal)).catch((error: unknown) => error);
    const problem = signal.aborted ? STOPPED : fault ? await redactData(problemOf(fault), round.redactor) : null;
    await ledger.append({ type: 'round-ended', problem });
    await updateLensRecords(desk, ledger);
  } finally {
    clearInterval(stopWatch);
    await release();
  }
  // Trimming is housekeeping: what it cannot free now, the next round's will.
  await trimDisk(desk.workspace).catch(() => undefined);
}

const STOPPED: Problem = { kind: 'incomplete', code: 'stopped', message: 'The task was stopped.' };

function problemOf(error: unknown): Problem {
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
  const work = round.implement
    ? await implement(context, round.resultTree, round.notes ?? [])
    : { tree: round.resultTree, leftOut: [], fault: undefined };
  const diffs = await freeze(context, work.tree, work.leftOut);
  if ((await context.session.ledger.task()).kind === 'audit') return runAudit(context);
  if (!diffs.length || context.session.signal.aborted) return work.fault;
  const fault = await examine(context, work.tree, diffs);
  return work.fault ?? fault;
}

async function freeze(
  { desk, base, session, harness }: RoundContext,
  resultTree: TreeId,
  omitted: Omission[],
): Promise<FileDiff[]> {
  await keepTrees(desk.workspace, session.ledger.id, [resultTree]);
  const diffs = await diffTrees(desk.workspace, base.id, resultTree);
  const changed = diffs.flatMap(({ path, oldPath = path }) => [path, oldPath]);
  const leftOut = [...omitted, ...(await ignoredLeftOut(desk.workspace, resultTree, { ...harness.scratch, changed }))];
  const files = diffs.map((diff) => ({
    ...changedFileOf(diff),
    test: [diff.path, diff.oldPath ?? ''].some(isTestPath),
  }));
  await session.ledger.append({
    type: 'frozen',
    change: { baseTree: base.id, resultTree, files, leftOut },
  });
  return diffs;
}

export async function contextOf(
  desk: Desk,
  ledger: Ledger,
  round: PreparedRound,
  signal: AbortSignal,
): Promise<RoundContext> {
  const { workspace } = desk;
  const { root, home } = workspace;
  const { brief, base, lenses, models, policy, local, sandbox, redactor, secrets } = round;
  const checks = round.checks.map((check) => withAllowed(check, local));
  const { cost, agentSeconds } = await ledger.task();
  const ask = askThrough(desk, ledger, redactor, signal);
  const meter = new Meter(policy.budget, { ...cost, seconds: agentSeconds }, !brief.noModel);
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
    fresh: round.origin === 'recheck',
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
  return { desk, brief, base, checks, lenses, models, session, harness, secrets };
}
