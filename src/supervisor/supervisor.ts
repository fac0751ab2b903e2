import { type PageRange, readPage, searchText } from '../evidence/cite/pages.ts';
import { type Branch, listBranches } from '../git/branches.ts';
import { userName } from '../git/checkout.ts';
import { stateHome } from '../ledger/home.ts';
import type { CommandRuling } from '../policy/command.ts';
import type { PlanEdit } from '../record/audit.ts';
import type { BriefInput } from '../record/brief.ts';
import type { Budget } from '../record/budget.ts';
import type { ExportFormat } from '../record/bundle.ts';
import type { FileDiff, TreeId } from '../record/change.ts';
import type { EvidencePage } from '../record/evidence.ts';
import { Failure } from '../record/failure.ts';
import type { FindingDecision } from '../record/finding.ts';
import type { CommentPlace } from '../record/follow-up.ts';
import type { LocalSetup } from '../record/local-setup.ts';
import type { Overview } from '../record/overview.ts';
import type { RepoPath } from '../record/path.ts';
import type { Permissions } from '../record/permissions.ts';
import type { Answer } from '../record/question.ts';
import type { Remedy } from '../record/remedy.ts';
import { isRunning, type Task } from '../record/task.ts';
import type { LensRecord } from '../record/trust.ts';
import type { Resolution } from '../workspace/apply.ts';
import { diffTrees, patchOf } from '../workspace/diff.ts';
import { diskUse } from '../workspace/disk.ts';
import { subsetTree } from '../workspace/subset.ts';
import { frozenTree } from '../workspace/trees.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { type Activity, activityOf } from './activity.ts';
import { type Again, startAgain } from './again.ts';
import { auditLines, verifyLedgers } from './audit-log.ts';
import { type AuditedFile, auditedFiles, editPlan } from './audit/plan.ts';
import { startAudit } from './audit/start.ts';
import { cleanUpTasks } from './clean-up.ts';
import * as decisions from './decisions.ts';
import { Grants } from './grants.ts';
import { type Desk, type Host, requireTrust } from './host.ts';
import { markIncident } from './incident.ts';
import { lensRecords } from './lens-records.ts';
import * as local from './local/edit.ts';
import { readLocal } from './local/store.ts';
import { type Attempt, createPolicy, explain, lensesOnOffer, permissionsFor, type Plan, planFor } from './outlook.ts';
import { overviewOf } from './overview.ts';
import { answerQuestion } from './questions.ts';
import { recover } from './recovery.ts';
import * as remarks from './remarks.ts';
import { askLens, startRetry } from './revisit.ts';
import type { Started } from './round/run.ts';
import { treesOf, type WhichDiff, wholeRound } from './round-trees.ts';
import { foreseeReview, type ReviewOutlook, startFix, startReview } from './start.ts';
import { Tasks } from './tasks.ts';
import { exportTask, type PackOptions } from './travel/export.ts';
import { openBundle } from './travel/open.ts';
import { startRerun } from './travel/rerun.ts';
import { watchTasks } from './watch.ts';
import { anyWordsOf } from './words.ts';

export type { Again, Host, Started };

/** The one API of both faces, for one checkout. It holds no state of a task: that is all in the ledgers. */
export class Supervisor {
  readonly root: string;
  private readonly desk: Desk;
  private readonly closing = new AbortController();
  private readonly rounds = new Set<Promise<unknown>>();

  static async open(cwd: string, host: Host): Promise<Supervisor> {
    const supervisor = new Supervisor(await openWorkspace(cwd, host.home ?? stateHome()), host);
    if (!host.readOnly) await recover(supervisor.desk);
    return supervisor;
  }

  private constructor(workspace: Desk['workspace'], host: Host) {
    this.root = workspace.root;
    this.desk = {
      host,
      workspace,
      tasks: new Tasks(workspace.folder, host),
      closing: this.closing.signal,
    };
  }

  /** Stops the rounds that this process runs, keeping their work. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.rounds);
    await this.desk.workspace.close();
  }

  // Starting work. A refusal before the round begins rejects the call; later faults are in the task's `problem`.

  run(brief: BriefInput, { replay = false } = {}): Promise<Started> {
    return this.track(startFix(this.desk, brief, replay));
  }

  review(brief: Partial<BriefInput>, range: { base?: string; head?: string } = {}): Promise<Started> {
    return this.track(startReview(this.desk, brief, range));
  }

  /** It waits for its plan's approval as for any other answer. `again` and `retry` resume it. */
  audit(brief: Partial<BriefInput> = {}): Promise<Started> {
    return this.track(startAudit(this.desk, brief));
  }

  again(id: string, how: Again): Promise<Started> {
    return this.track(startAgain(this.desk, id, how));
  }

  /** Runs these lenses of the latest round again or, with none named, all that did not finish. */
  retry(id: string, lenses: string[] = [], budget?: Partial<Budget>): Promise<Started> {
    return this.track(startRetry(this.desk, id, lenses, budget));
  }

  /** Resolves when the lens has answered. The answer is the last of the finding's `exchanges`. */
  askLens(id: string, finding: string, question: string): Promise<Task> {
    const asking = askLens(this.desk, id, finding, question);
    this.awaitOnClose(asking);
    return asking;
  }

  foresee(brief: Partial<BriefInput>, range: { base?: string; head?: string } = {}): Promise<ReviewOutlook> {
    return foreseeReview(this.desk, brief, range);
  }

  private track(starting: Promise<Started>): Promise<Started> {
    this.awaitOnClose(starting.then(({ done }) => done));
    return starting;
  }

  private awaitOnClose(work: Promise<unknown>): void {
    const over: Promise<unknown> = work.catch(() => undefined).finally(() => this.rounds.delete(over));
    this.rounds.add(over);
  }

  // Steering a round, whichever process runs it.

  async stop(id: string): Promise<void> {
    const ledger = await this.desk.tasks.find(id);
    if (!isRunning(await this.desk.tasks.read(ledger)))
      throw new Failure('refused', 'wrong-state', `Task ${ledger.id} is not running.`);
    await ledger.append({ type: 'stop-requested', by: await userName(this.root) });
  }

  async answer(id: string, question: string, answer: Answer): Promise<void> {
    requireTrust(this.desk);
    await answerQuestion(
      await this.desk.tasks.find(id),
      question,
      { choice: answer.choice, text: (await anyWordsOf(answer.text, 'answer')) ?? '' },
      await userName(this.root),
    );
  }

  editPlan(id: string, edit: PlanEdit): Promise<Task> {
    return editPlan(this.desk, id, edit);
  }

  note(id: string, text: string): Promise<Task> {
    return remarks.note(this.desk, id, text);
  }

  // Reading.

  list(): ReturnType<Tasks['list']> {
    return this.desk.tasks.list();
  }

  async show(id: string): Promise<Task> {
    return this.desk.tasks.read(await this.desk.tasks.find(id));
  }

  /** With `only`, no other task is looked at. */
  watch(listener: (id: string) => void, only?: string): { dispose(): void } {
    return watchTasks(this.desk.tasks, listener, this.closing.signal, only);
  }

  /** What the events after number `after` say, up to and with number `upTo`. */
  async activity(id: string, after = 0, upTo?: number): Promise<Activity[]> {
    return activityOf((await (await this.desk.tasks.find(id)).entries()).slice(after, upTo));
  }

  async evidence(id: string, evidenceId: string, range?: PageRange): Promise<EvidencePage> {
    return readPage(...(await this.stored(id, evidenceId)), range);
  }

  async searchEvidence(id: string, evidenceId: string, text: string): ReturnType<typeof searchText> {
    return searchText(...(await this.stored(id, evidenceId)), text);
  }

  private async stored(id: string, evidenceId: string) {
    const ledger = await this.desk.tasks.find(id);
    const evidence = (await ledger.task()).evidence.find((one) => one.id === evidenceId);
    if (!evidence)
      throw new Failure(
        'usage',
        'unknown-evidence',
        `Task ${ledger.id} has no evidence "${evidenceId}". Show the task to see their ids.`,
      );
    return [ledger.blobs, evidence] as const;
  }

  auditedFiles(id: string): Promise<AuditedFile[]> {
    return auditedFiles(this.desk, id);
  }

  async diff(id: string, which: WhichDiff = {}): Promise<FileDiff[]> {
    const trees = treesOf(await this.show(id), which);
    return trees ? diffTrees(this.desk.workspace, ...trees) : [];
  }

  async patch(id: string, which: WhichDiff = {}): Promise<Uint8Array> {
    const trees = treesOf(await this.show(id), which);
    return trees ? patchOf(this.desk.workspace, ...trees) : new Uint8Array();
  }

  /** The tree that these hunks and files of the whole work would make. */
  async subsetTree(id: string, chosen: { hunks: string[]; files: RepoPath[] }): Promise<TreeId | undefined> {
    const whole = wholeRound(await this.show(id));
    return whole && subsetTree(this.desk.workspace, whole.baseTree, whole.resultTree, chosen);
  }

  readFile(tree: TreeId, path: RepoPath): Promise<Uint8Array | undefined> {
    return frozenTree(this.desk.workspace, tree).read(path);
  }

  readText(tree: TreeId, path: RepoPath): Promise<string | undefined> {
    return frozenTree(this.desk.workspace, tree).readText(path);
  }

  // Deciding. No agent has a tool that leads here.

  preview(id: string): ReturnType<typeof decisions.preview> {
    return decisions.preview(this.desk, id);
  }

  /** On a task that is rolled back, this undoes the rollback. */
  accept(id: string, options: decisions.AcceptOptions = {}): Promise<Task> {
    return decisions.accept(this.desk, id, options);
  }

  rollback(id: string, { resolutions }: { resolutions?: Resolution[] } = {}): Promise<Task> {
    return decisions.rollback(this.desk, id, resolutions);
  }

  reject(id: string, reason?: string): Promise<Task> {
    return decisions.reject(this.desk, id, reason);
  }

  reopen(id: string): Promise<Task> {
    return decisions.reopen(this.desk, id);
  }

  decideFinding(id: string, finding: string, decision: FindingDecision['decision'], reason: string): Promise<Task> {
    return remarks.decideFinding(this.desk, id, finding, decision, reason);
  }

  /** Marks a finding to go with the next send-back, or takes the mark off. */
  queueFinding(id: string, finding: string, queued: boolean): Promise<Task> {
    return remarks.queueFinding(this.desk, id, finding, queued);
  }

  comment(id: string, text: string, place: CommentPlace = {}): Promise<Task> {
    return remarks.comment(this.desk, id, text, place);
  }

  withdrawComment(id: string, comment: string): Promise<Task> {
    return remarks.withdrawComment(this.desk, id, comment);
  }

  attest(id: string, attestation: remarks.Attestation): Promise<Task> {
    return remarks.attest(this.desk, id, attestation);
  }

  markIncident(id: string, reason: string): Promise<Task> {
    return markIncident(this.desk, id, reason);
  }

  // To and from other machines.

  export(id: string, format: ExportFormat, options: PackOptions = {}): Promise<string> {
    return exportTask(this.desk, id, format, options);
  }

  openBundle(file: string): Promise<Task> {
    return openBundle(this.desk, file);
  }

  /** Starts a new review of an opened bundle's change. Rechecking the bundle's task does the same. */
  rerun(id: string, checks?: string[]): Promise<Started> {
    return this.track(startRerun(this.desk, id, checks));
  }

  // Rules and records.

  branches(): Promise<Branch[]> {
    return listBranches(this.root);
  }

  plan(): Promise<Plan> {
    return planFor(this.desk);
  }

  localSetup(): Promise<LocalSetup> {
    return readLocal(this.desk.workspace);
  }

  /** Lets this checkout's checks have these from now on, unless the policy refuses one. `id` is the task that lacks them. */
  allow(remedies: Remedy[], id?: string): Promise<LocalSetup> {
    return local.allow(this.desk, remedies, id);
  }

  keepCommand(kind: 'check' | 'setup', command: string, options: { add?: boolean } = {}): Promise<LocalSetup> {
    return local.keepCommand(this.desk, kind, command, options);
  }

  forgetLocal(names: string[]): Promise<LocalSetup> {
    return local.forgetLocal(this.desk, names);
  }

  markKnown(id: string, tests: string[], reason: string): Promise<Task> {
    return local.markKnown(this.desk, id, tests, reason);
  }

  trustPolicy(hash: string): Promise<void> {
    return new Grants(this.desk.workspace, 'policies').add(hash);
  }

  /** Takes back the consent to policies and every "always" in this workspace. Gives the latter. */
  async forgetGrants(): Promise<string[]> {
    await new Grants(this.desk.workspace, 'policies').forget();
    return new Grants(this.desk.workspace, 'approvals').forget();
  }

  permissions(brief: Partial<BriefInput> = {}): Promise<Permissions> {
    return permissionsFor(this.desk, brief);
  }

  explain(subject: string, attempt: Attempt = {}): Promise<CommandRuling> {
    return explain(this.desk, subject, attempt);
  }

  createPolicy(): Promise<string> {
    return createPolicy(this.desk);
  }

  /** The model lenses that a brief can name. */
  lenses(): ReturnType<typeof lensesOnOffer> {
    return lensesOnOffer(this.desk);
  }

  lensRecords(): Promise<LensRecord[]> {
    return lensRecords(this.desk);
  }

  async overview(): Promise<Overview> {
    return overviewOf((await this.list()).tasks);
  }

  /** JSON Lines, without their line breaks. */
  auditLog(id?: string): AsyncIterable<string> {
    return auditLines(this.desk.tasks, id);
  }

  verify(id?: string): ReturnType<typeof verifyLedgers> {
    return verifyLedgers(this.desk.tasks, id);
  }

  diskUse(): ReturnType<typeof diskUse> {
    return diskUse(this.desk.workspace);
  }

  cleanUp(): Promise<{ freed: number }> {
    return cleanUpTasks(this.desk);
  }
}
