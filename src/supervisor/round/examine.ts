import { noteEffect } from '../../agent/session.ts';
import { runChecks } from '../../evidence/run-checks.ts';
import type { FileDiff, TreeId } from '../../record/change.ts';
import type { CheckReport } from '../../record/check.ts';
import type { Failure } from '../../record/failure.ts';
import { reviewChange } from '../../review/review.ts';
import { installDependencies, installPlan } from '../../workspace/install.ts';
import { frozenTree } from '../../workspace/trees.ts';
import { notice, type RoundContext } from './context.ts';

/** Checks and reviews a frozen change. Gives back a fault in the model's set-up, if a lens met one. */
export async function examine(
  context: RoundContext,
  resultTree: TreeId,
  diffs: FileDiff[],
): Promise<Failure | undefined> {
  const { desk, brief, base, checks, models, harness, session } = context;
  const { ledger, signal } = session;
  await ledger.append({ type: 'stage-entered', stage: 'checking' });
  const record = async (report: CheckReport) => {
    await ledger.append({ type: 'checked', report });
  };
  const check = async () => {
    const installed = checks.length ? await installIfApproved(context, resultTree) : undefined;
    const checked = await runChecks(
      checks,
      { baseTree: base.id, resultTree, diffs },
      { ...harness, scratch: { ...harness.scratch, installed } },
      record,
    );
    await record(checked.report);
    return checked;
  };
  const trees = { base, result: frozenTree(desk.workspace, resultTree) };
  return reviewChange(
    { brief, diffs, trees, assets: desk.host.assets, signal },
    { session, model: models.reviewer, check },
  );
}

/** A change that alters dependencies is checked with them installed only if the person says so. */
async function installIfApproved(
  { desk: { workspace }, harness, session }: RoundContext,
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
