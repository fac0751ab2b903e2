import { readFile } from 'node:fs/promises';
import { noteEffect } from '../../agent/session.ts';
import { onDisk, sameBytes } from '../../base/files.ts';
import { Citations } from '../../evidence/cite/citations.ts';
import { forChange, runChecks } from '../../evidence/run-checks.ts';
import { POLICY_PATH } from '../../policy/policy.ts';
import type { FileDiff, TreeId } from '../../record/change.ts';
import type { CheckReport } from '../../record/check.ts';
import { type Failure, messageOf } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { ReviewContext } from '../../review/context.ts';
import { type ReviewResources, reviewChange } from '../../review/review.ts';
import { installDependencies, installPlan } from '../../workspace/install.ts';
import { frozenTree } from '../../workspace/trees.ts';
import { dropLapsed } from '../local/edit.ts';
import { policyFor } from '../rules/policy.ts';
import { notice, type RoundContext } from './context.ts';
import { measureHunks } from '../../evidence/hunks/measure.ts';
import { ignoredAmong } from '../../git/checkout.ts';
import type { WrittenTest } from '../../record/independent-test.ts';
import { writtenTest } from '../../review/tester/tester.ts';
import { whyNoTester } from '../../review/selection.ts';

/** Checks and reviews a frozen change. Gives back a fault in the model's set-up, if a lens met one. */
export async function examine(
  context: RoundContext,
  resultTree: TreeId,
  diffs: FileDiff[],
): Promise<Failure | undefined> {
  await context.session.ledger.append({ type: 'stage-entered', stage: 'checking' });
  const { reviewContext, resources } = openReview(context, resultTree, diffs);
  if (diffs.some(({ path }) => path === POLICY_PATH)) await noticeNewPolicy(reviewContext);
  return reviewChange(reviewContext, resources);
}

/** A change is judged by the policy of its base, so a mistake in its own would otherwise show only once it is in force. */
async function noticeNewPolicy({ workspace, change, session }: ReviewContext): Promise<void> {
  const mistake = await policyFor(workspace, change.trees.result).then(
    () => '',
    (error: unknown) => ` The changed one will stop every task once it is in force. ${messageOf(error)}`,
  );
  const own = 'To try a check or a set-up command first, keep it for this checkout: countersign local.';
  await notice(
    session,
    `This change alters ${POLICY_PATH}, and is judged by the policy from before it.${mistake} ${own}`,
  );
}

export function openReview(
  context: RoundContext,
  resultTree: TreeId,
  diffs: FileDiff[],
): { reviewContext: ReviewContext; resources: ReviewResources } {
  const { repo, brief, base, rules, checks, lenses, models, harness, session } = context;
  const { workspace } = repo;
  const { ledger, redactor, signal } = session;
  const trees = { base, result: frozenTree(workspace, resultTree) };
  const isInCheckout = async (path: RepoPath) =>
    sameBytes(await trees.result.read(path), await readFile(onDisk(workspace.root, path)).catch(() => undefined));
  const mayGenerate = async (stem: RepoPath) =>
    (
      await ignoredAmong(
        workspace.root,
        ['', '.js', '.ts', '.py', '/index.js'].map((ending) => stem + ending),
      )
    ).length > 0;
  const checkout = { root: workspace.root, mayGenerate };
  let installing: Promise<string | undefined> | undefined;
  const reviewContext: ReviewContext = {
    change: { brief, diffs, trees, isInCheckout, checkout, redactor, assets: repo.frontEnd.assets, signal },
    session,
    workspace,
    rules,
    citations: new Citations(ledger, redactor, trees, diffs),
    checks,
    async harness() {
      if (checks.length > 0) await context.requireConsent();
      const installed = checks.length ? await (installing ??= installIfApproved(context, resultTree)) : undefined;
      return forChange({ ...harness, scratch: { ...harness.scratch, installed } }, diffs);
    },
  };
  const record = async (report: CheckReport) => {
    await ledger.append({ type: 'checked', report });
  };
  const check = async () => {
    const checked = await runChecks(
      checks,
      { baseTree: base.id, resultTree, diffs },
      await reviewContext.harness(),
      record,
    );
    await record(checked.report);
    const lapsed = (await dropLapsed(workspace, checked.report)).map(({ test }) => test);
    if (lapsed.length > 0)
      await notice(session, `No longer a known failure, since it passes or fails in another way: ${nameSome(lapsed)}.`);
    return checked;
  };
  const measure: ReviewResources['measure'] = async (checked, experiments) => {
    const measured = await measureHunks(checked, reviewContext.change, experiments);
    if (measured.report) await record(measured.report);
    return measured;
  };
  const writeTest = (anew: boolean) => context.writing ?? writeOnBase(context, anew);
  return {
    reviewContext,
    resources: { models, available: lenses, attended: repo.frontEnd.attended, check, measure, writeTest },
  };
}

/** The tester's review has the base for both its trees, so nothing of the change can reach it. */
function writeOnBase(context: RoundContext, anew: boolean): Promise<WrittenTest> {
  return writtenTest(context.models.reviewer!, openReview(context, context.base.id, []).reviewContext, anew);
}

/** Lets the tester work beside the implementer, until `over` fires. */
export function startTester(context: RoundContext, over: AbortSignal): void {
  const { brief, session } = context;
  if (!brief.independentTest || whyNoTester(brief, session.policy)) return;
  const signal = AbortSignal.any([session.signal, over]);
  context.writing = writeOnBase({ ...context, session: { ...session, signal } }, false);
  context.writing.catch(() => undefined);
}

/** A change that alters dependencies is checked with them installed only if the person says so. */
async function installIfApproved(
  { repo: { workspace }, harness, session }: RoundContext,
  tree: TreeId,
): Promise<string | undefined> {
  const plan = await installPlan(workspace, tree);
  if (!plan) return undefined;
  const { command, hosts, reason } = plan;
  const { choice } = await session.ask({
    kind: 'approval',
    asker: 'harness',
    action: command,
    rule: `${reason} It installs into a copy, never into your checkout, and can reach ${hosts.join(', ') || 'no host'}.`,
    choices: [
      { choice: 'once', label: 'Install' },
      { choice: 'deny', label: 'Check without it' },
    ],
  });
  if (choice === 'deny') {
    await notice(session, `${reason} The checks ran on the installed ones, because "${command}" was not approved.`);
    return undefined;
  }
  const { ledger } = session;
  const { blob, value } = await ledger.blobs.capture((sink) =>
    installDependencies(workspace, tree, harness.scratch, sink),
  );
  const { exitCode, timedOut, durationMs, sandboxed, hostsReached } = value.result;
  const log = await ledger.addEvidence(
    { kind: 'log', tree, title: command, command, exitCode, timedOut, durationMs, sandboxed },
    blob,
  );
  await noteEffect(session, {
    kind: 'install',
    detail: `${command} ran, and reached ${hostsReached.join(', ') || 'no host'}`,
  });
  if (!value.installed)
    await notice(
      session,
      `"${command}" failed (log ${log.id}), so the checks ran on the dependencies that were there.`,
    );
  return value.installed;
}
