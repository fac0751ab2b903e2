import { treeChanges } from '../git/tree-objects.ts';
import { Failure } from '../record/failure.ts';
import { accountsOf, type Finding, isStanding, isWorse, type Reproduction } from '../record/finding.ts';
import type { FindingResolution } from '../record/follow-up.ts';
import type { RepoPath } from '../record/path.ts';
import type { Round, TaskRecord } from '../record/task.ts';
import { splitLines } from '../record/text.ts';
import type { FrozenTree } from '../record/tree.ts';
import { isDerived, roundOf } from '../task/rounds.ts';
import { frozenTree } from '../workspace/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { testChecks, type Trial, tryTest } from './challenge/reproduction.ts';
import type { TestFile } from './challenge/test-outcome.ts';
import type { ReviewContext } from './context.ts';
import { anchorsOf } from './fingerprint.ts';
import { ALIKE, isRecurrence, likeness } from './likeness.ts';
import { TESTER } from '../record/independent-test.ts';

function recurs(old: Finding, now: Finding): boolean {
  return accountsOf(old).some((a) =>
    accountsOf(now).some(
      // An edit to the faulty line changes the fingerprint, and need not mend the fault.
      (b) => isRecurrence(a, b) || (a.model && b.model && a.path === b.path && likeness(a, b) >= ALIKE),
    ),
  );
}

/** The findings of earlier rounds that nobody has dismissed and no round has resolved. */
export function openEarlier({ earlierRounds }: TaskRecord): Finding[] {
  const seen: Finding[] = [];
  for (const round of earlierRounds.toReversed()) {
    const isNew = (old: Finding) => !seen.some((now) => now.id === old.id || outlives(old, now));
    seen.push(...round.findings.filter((old) => old.grade !== 'unsupported' && isNew(old)));
    // A round that was compared holds all that was open before it. One of chosen hunks speaks only for those.
    if (round.comparison && !isDerived(round)) break;
  }
  return seen.filter(isStanding);
}

function outlives(old: Finding, now: Finding): boolean {
  return now.grade !== 'unsupported' && !isWorse(old.severity, now.severity) && recurs(old, now);
}

/** The test that reproduces a finding, if one does. */
export async function reproducingTest(
  { challenge }: Finding,
  task: TaskRecord,
  workspace: Workspace,
): Promise<TestFile | undefined> {
  return challenge?.reproduction?.holds ? storedTest(challenge.reproduction, task, workspace) : undefined;
}

export async function storedTest(
  { test, path }: Reproduction,
  { evidence }: TaskRecord,
  workspace: Workspace,
): Promise<TestFile | undefined> {
  const bytes = await frozenTree(workspace, evidence.find(({ id }) => id === test)!.tree).read(path);
  return bytes && { path, text: Buffer.from(bytes).toString() };
}

/** Records what changed since the last round, and what became of each finding that was open. */
export async function compareRounds(reviewContext: ReviewContext): Promise<void> {
  const { ledger } = reviewContext.session;
  const task = await ledger.task();
  const previous = task.earlierRounds.findLast(({ resultTree }) => resultTree);
  if (!previous) return;
  const fates: FindingResolution[] = [];
  for (const earlier of openEarlier(task)) {
    const { id, title, severity } = earlier;
    // Once carried over, it is this round's own, whatever a retried lens says.
    const carried = task.comparison?.fates.find(
      (resolution) => resolution.finding === id && resolution.outcome === 'still-open',
    );
    fates.push(carried ?? { finding: id, title, severity, ...(await resolutionOf(earlier, task, reviewContext)) });
  }
  const { round, resultTree } = previous;
  const changed = await changedSince(previous, reviewContext);
  await ledger.append({ type: 'rounds-compared', comparison: { round, resultTree: resultTree!, changed, fates } });
}

async function changedSince({ resultTree }: Round, { workspace, change }: ReviewContext): Promise<RepoPath[]> {
  return (await treeChanges(workspace.store, resultTree!, change.trees.result.id)).map(({ path }) => path);
}

type Outcome = Omit<FindingResolution, 'finding' | 'title' | 'severity'>;

const RERUNS: Partial<Record<Trial['outcome'], string>> = {
  failed: 'Its reproduction still fails.',
  threw: 'Its reproduction still fails.',
  passed: 'Its reproduction now passes.',
};

/** A model that stays silent about the same code has not resolved anything. */
async function resolutionOf(finding: Finding, task: TaskRecord, reviewContext: ReviewContext): Promise<Outcome> {
  const { outcome, trial: tried } = task.independentTest ?? {};
  if (outcome === 'agrees' && finding.lenses.every((lens) => lens === TESTER))
    return { outcome: 'resolved', reason: 'The independent test now passes.', rerun: tried!.runs.at(-1)!.log };
  const trial = await rerun(finding, task, reviewContext);
  const line = await lineNow(finding, task, reviewContext);
  const open = (reason: string): Outcome => ({ outcome: 'still-open', reason, line: line ?? null, rerun: trial?.log });
  const resolved = (reason: string): Outcome => ({ outcome: 'resolved', reason, rerun: trial?.log });

  const again = task.findings.find((now) => now.round === task.round && outlives(finding, now));
  const test = (trial && RERUNS[trial.outcome]) ?? '';
  if (again)
    return {
      outcome: 'raised-again',
      as: again.id,
      reason: test || `The ${again.lens} lens still finds it.`,
      rerun: trial?.log,
    };
  if (test) return trial?.outcome === 'passed' ? resolved(test) : open(test);

  const since = task.earlierRounds.filter(({ round }) => round >= finding.round);
  const changed = new Set(await changedSince(since[0]!, reviewContext));
  const inChange = ({ files }: Round) => files.some(({ path }) => path === finding.path);
  if (!task.parent && inChange(since[0]!) && !inChange(task))
    return resolved('Its file is no longer part of the change.');
  if (trial) return open('Its reproduction no longer runs to its assertion, so nothing shows that it is mended.');
  const unfinished = finding.lenses.find((id) => task.lenses.find((lens) => lens.id === id)?.status !== 'done');
  if (unfinished) return open(`The ${unfinished} lens has not reviewed this round.`);

  const blind = finding.lenses.find((id) => hasGap(task, id, finding.path) && !hasGap(since[0]!, id, finding.path));
  if (blind) return open(`The ${blind} lens can no longer read its file.`);
  if (accountsOf(finding).every(({ model }) => model === undefined)) {
    // A finding taken over from a review lies in this task's base, where a lens of the diff does not look.
    const unseen = task.parent !== null && finding.round === 1;
    const failing = task.report?.results.some(({ status }) => status === 'failed');
    const there = line === undefined ? !changed.has(finding.path ?? '') : line !== null;
    const remains = unseen && (finding.lens === 'checks' ? failing : there);
    return remains ? open('What it cites is still there.') : resolved('Its lens no longer finds it.');
  }
  const sentBack = since.some((round) => round.sentBack.some(({ findings }) => findings.includes(finding.id)));
  if ((sentBack || line === null) && (await hasCitedCodeChanged(finding, task, reviewContext)))
    return resolved('Its code changed, and fresh reviewers did not raise it again.');
  return open('No reviewer raised it again, but the code that it cites is as it was.');
}

/** Lines that it cites of the result are gone or altered, or lines that it cites as removed are back. */
async function hasCitedCodeChanged(
  finding: Finding,
  task: TaskRecord,
  { workspace, change }: ReviewContext,
): Promise<boolean> {
  const squeezed = (lines: string[]) =>
    `\n${lines
      .map((line) => line.replace(/\s+/g, ''))
      .filter(Boolean)
      .join('\n')}\n`;
  const linesOf = async (tree: FrozenTree, path: RepoPath) => splitLines((await tree.readText(path)) ?? '');
  const raisedOn = frozenTree(workspace, roundOf(task, finding.round).resultTree!);
  for (const { evidence: id, lines } of accountsOf(finding).flatMap(({ citations }) => citations)) {
    const cited = task.evidence.find((one) => one.id === id);
    if (cited?.kind !== 'code' || !lines) continue;
    const quoted = squeezed(
      (await linesOf(frozenTree(workspace, cited.tree), cited.path)).slice(lines.start - 1, lines.end),
    );
    const timesIn = async (tree: FrozenTree) => squeezed(await linesOf(tree, cited.path)).split(quoted).length;
    const [then, now] = [await timesIn(raisedOn), await timesIn(change.trees.result)];
    if (cited.side === 'base' ? now !== then : now < then) return true;
  }
  return false;
}

function hasGap({ lenses }: Round, lens: string, file: RepoPath | null): boolean {
  return lenses.some(({ id, gaps }) => id === lens && gaps.some(({ path }) => path === file));
}

async function rerun(finding: Finding, task: TaskRecord, reviewContext: ReviewContext): Promise<Trial | undefined> {
  const test = await reproducingTest(finding, task, reviewContext.workspace);
  if (!test || !(await testChecks(reviewContext)).length) return undefined;
  const trial = await tryTest(test, 'result', reviewContext).catch((error: unknown) => {
    if (error instanceof Failure && error.code === 'no-check') return undefined;
    throw error;
  });
  return trial?.altered.length ? { ...trial, outcome: 'crashed' } : trial;
}

/** Where the faulty line is in the new tree. Null if it is gone, and undefined if the finding cites no line. */
async function lineNow(
  finding: Finding,
  task: TaskRecord,
  reviewContext: ReviewContext,
): Promise<number | null | undefined> {
  for (const { evidence: id, lines } of finding.citations) {
    const cited = task.evidence.find((one) => one.id === id);
    if (cited?.kind !== 'code' || !lines) continue;
    if (cited.side === 'base') return finding.line ?? undefined;
    const then = anchorsOf((await frozenTree(reviewContext.workspace, cited.tree).readText(cited.path)) ?? '');
    const now = anchorsOf((await reviewContext.change.trees.result.readText(cited.path)) ?? '');
    const anchor = then[lines.start - 1] ?? '';
    const text = (one: string) => one.split('\n', 1)[0];
    return now.indexOf(anchor) + 1 || now.findIndex((one) => text(one) === text(anchor)) + 1 || null;
  }
  return undefined;
}
