import { treeChanges } from '../git/tree-objects.ts';
import { Failure } from '../record/failure.ts';
import { accountsOf, type Finding, isStanding, isWorse } from '../record/finding.ts';
import type { Fate } from '../record/follow-up.ts';
import type { RepoPath } from '../record/path.ts';
import type { Round, TaskRecord } from '../record/task.ts';
import { frozenTree } from '../workspace/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { testChecks, type Trial, tryTest } from './challenge/reproduction.ts';
import type { TestFile } from './challenge/sighting.ts';
import type { Docket } from './docket.ts';
import { anchorsOf } from './fingerprint.ts';
import { ALIKE, isRecurrence, likeness } from './likeness.ts';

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
    if (round.comparison && round.origin !== 'subset') break;
  }
  return seen.filter(isStanding);
}

function outlives(old: Finding, now: Finding): boolean {
  return now.grade !== 'unsupported' && !isWorse(old.severity, now.severity) && recurs(old, now);
}

/** The challenger's test of a finding, if it reproduced it. */
export async function reproducingTest(
  { challenge }: Finding,
  { evidence }: TaskRecord,
  workspace: Workspace,
): Promise<TestFile | undefined> {
  if (!challenge?.reproduction?.holds) return undefined;
  const { test, path } = challenge.reproduction;
  const bytes = await frozenTree(workspace, evidence.find(({ id }) => id === test)!.tree).read(path);
  return bytes && { path, text: Buffer.from(bytes).toString() };
}

/** Records what changed since the last round, and what became of each finding that was open. */
export async function compareRounds(docket: Docket): Promise<void> {
  const { ledger } = docket.session;
  const task = await ledger.task();
  const previous = task.earlierRounds.findLast(({ resultTree }) => resultTree);
  if (!previous) return;
  const fates: Fate[] = [];
  for (const earlier of openEarlier(task)) {
    const { id, title, severity } = earlier;
    // Once carried over, it is this round's own, whatever a retried lens says.
    const carried = task.comparison?.fates.find((fate) => fate.finding === id && fate.outcome === 'still-open');
    fates.push(carried ?? { finding: id, title, severity, ...(await fateOf(earlier, task, docket)) });
  }
  const { round, resultTree } = previous;
  const changed = await changedSince(previous, docket);
  await ledger.append({ type: 'rounds-compared', comparison: { round, resultTree: resultTree!, changed, fates } });
}

async function changedSince({ resultTree }: Round, { workspace, change }: Docket): Promise<RepoPath[]> {
  return (await treeChanges(workspace.store, resultTree!, change.trees.result.id)).map(({ path }) => path);
}

type Outcome = Omit<Fate, 'finding' | 'title' | 'severity'>;

const RERUNS: Partial<Record<Trial['outcome'], string>> = {
  failed: 'Its reproduction still fails.',
  passed: 'Its reproduction now passes.',
};

/** A model that stays silent about the same code has not resolved anything. */
async function fateOf(finding: Finding, task: TaskRecord, docket: Docket): Promise<Outcome> {
  const trial = await rerun(finding, task, docket);
  const line = await lineNow(finding, task, docket);
  const open = (reason: string): Outcome => ({ outcome: 'still-open', reason, line: line ?? null, rerun: trial?.log });
  const resolved = (reason: string): Outcome => ({ outcome: 'resolved', reason, rerun: trial?.log });

  const again = task.findings.find((now) => now.round === task.round && outlives(finding, now));
  const test = (trial && RERUNS[trial.outcome]) ?? '';
  if (again)
    return { outcome: 'raised-again', as: again.id, reason: `It was raised again. ${test}`.trim(), rerun: trial?.log };
  if (test) return trial?.outcome === 'passed' ? resolved(test) : open(test);

  const since = task.earlierRounds.filter(({ round }) => round >= finding.round);
  const changed = new Set(await changedSince(since[0]!, docket));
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
  const cited = task.evidence.filter(({ id }) => finding.evidence.includes(id));
  const touched = cited.some((one) => one.kind === 'code' && changed.has(one.path));
  const sentBack = since.some((round) => round.sentBack.some(({ findings }) => findings.includes(finding.id)));
  if (touched && (sentBack || line === null))
    return resolved('Its code changed, and fresh reviewers did not raise it again.');
  return open('No reviewer raised it again, but the code that it cites is as it was.');
}

function hasGap({ lenses }: Round, lens: string, file: RepoPath | null): boolean {
  return lenses.some(({ id, gaps }) => id === lens && gaps.some(({ path }) => path === file));
}

async function rerun(finding: Finding, task: TaskRecord, docket: Docket): Promise<Trial | undefined> {
  const test = await reproducingTest(finding, task, docket.workspace);
  if (!test || !(await testChecks(docket)).length) return undefined;
  const trial = await tryTest(test, 'result', docket).catch((error: unknown) => {
    if (error instanceof Failure && error.code === 'no-check') return undefined;
    throw error;
  });
  return trial?.altered.length ? { ...trial, outcome: 'crashed' } : trial;
}

/** Where the faulty line is in the new tree. Null if it is gone, and undefined if the finding cites no line. */
async function lineNow(finding: Finding, task: TaskRecord, docket: Docket): Promise<number | null | undefined> {
  for (const { evidence: id, lines } of finding.citations) {
    const cited = task.evidence.find((one) => one.id === id);
    if (cited?.kind !== 'code' || !lines) continue;
    if (cited.side === 'base') return finding.line ?? undefined;
    const then = anchorsOf((await frozenTree(docket.workspace, cited.tree).readText(cited.path)) ?? '');
    const now = anchorsOf((await docket.change.trees.result.readText(cited.path)) ?? '');
    const anchor = then[lines.start - 1] ?? '';
    const text = (one: string) => one.split('\n', 1)[0];
    return now.indexOf(anchor) + 1 || now.findIndex((one) => text(one) === text(anchor)) + 1 || null;
  }
  return undefined;
}
