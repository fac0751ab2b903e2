import { randomUUID } from 'node:crypto';
import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TextSink } from '../../ledger/blobs.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Redactor } from '../../policy/redact.ts';
import type { TreeId } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import { Failure } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import type { KnownFailure } from '../../record/remedy.ts';
import { count } from '../../record/text.ts';
import { type ServiceContext, withServices } from '../../sandbox/services.ts';
import { dependencyState, leaseScratch, type Scratch, type ScratchOptions } from '../../workspace/scratch.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { askForResults } from '../../ecosystems/reports/inject-reporters.ts';
import { remembered } from '../../base/remembered.ts';
import { failureSignature } from './failure-signature.ts';
import { cacheEntry, recall, remember } from './cache.ts';
import { folderOf, targetedCommand } from '../../ecosystems/command.ts';
import { hasPassed, type Observation, ranTests } from '../observation.ts';
import { readOutput } from '../read-output.ts';
import { findReportFiles } from '../report-files.ts';
import { scratchPaths } from '../scratch-paths.ts';

export const DEFAULT_TIMEOUT_SECONDS = 600;

export interface CheckContext {
  workspace: Workspace;
  ledger: Ledger;
  redactor: Redactor;
  /** `installed` applies only to trees with the result's manifests. */
  scratch: ScratchOptions;
  services: ServiceContext;
  hosts: string[];
  /** The failures that the person has marked as known in this checkout. */
  known?: KnownFailure[];
  /** Run everything again, whatever is cached. */
  fresh?: boolean;
}

export interface RunRequest {
  tree: TreeId;
  /** Which tree it is, as in "on the base". */
  where: string;
  /** The tree has the result's manifests. */
  asResult: boolean;
  /** Run only these test files, through the targeted form. */
  files?: RepoPath[];
  /** A second attempt is cached apart from the first. */
  again?: boolean;
  timeoutSeconds?: number;
  /** Is given the scratch before the command runs. What it gives back is called after it. Such a run is never cached. */
  watch?: (scratch: Scratch) => Promise<() => Promise<void>>;
}

/** An observation whose log is evidence of this task. */
export interface Run extends Observation {
  evidence: string;
  tree: TreeId;
  cached: boolean;
  /** The only test files that ran, or null for the whole check. */
  files: RepoPath[] | null;
}

/** Runs a check on a fresh copy of a tree, unless that run is cached. Rejects with the signal's reason on Stop. */
export async function runOn(check: Check, request: RunRequest, context: CheckContext): Promise<Run> {
  const { workspace, ledger } = context;
  const known = await recallRun(check, request, context);
  if (known) return known;

  const options = scratchOptions(request, context);
  await options.onProgress(`Running ${titleOf(check, request)}`);
  const scratch = await leaseScratch(workspace, request.tree, 'check', options);
  const observation = await watched(check, request, scratch, context).finally(() => scratch.release());
  if (!request.watch && isRepeatable(check, observation)) {
    await remember(entryOf(check, request, scratch.dependencyState, context), observation, ledger.blobs);
  }
  return store(check, request, observation, false, context);
}

export async function recallRun(check: Check, request: RunRequest, context: CheckContext): Promise<Run | undefined> {
  context.scratch.signal.throwIfAborted();
  if (context.fresh || request.watch) return undefined;
  const state = await dependencyState(context.workspace, request.tree, scratchOptions(request, context));
  const observation = await recall(entryOf(check, request, state, context), context.ledger.blobs);
  return observation && store(check, request, observation, true, context);
}

function scratchOptions({ asResult }: RunRequest, { scratch }: CheckContext): ScratchOptions {
  return asResult ? scratch : { ...scratch, installed: undefined };
}

function commandOf(check: Check, { files }: RunRequest): string {
  return files ? targetedCommand(check, files) : check.run;
}

function titleOf(check: Check, { where, files, again }: RunRequest): string {
  return `${check.id} ${where}${files ? `, ${count(files.length, 'test file')} only` : ''}${again ? ', again' : ''}`;
}

function entryOf(check: Check, request: RunRequest, dependencies: string, context: CheckContext): string {
  return cacheEntry(context.workspace.folder, {
    tree: request.tree,
    command: commandOf(check, request),
    again: request.again ?? false,
    cwd: folderOf(check),
    timeout: check.timeout,
    env: check.env,
    dependencies,
    hosts: context.hosts,
    sandbox: context.scratch.sandbox.status,
    path: process.env.PATH,
  });
}

/** Whether tree, command and dependencies explain the run. A broken set-up is fixed outside all three. */
function isRepeatable(check: Check, run: Observation): boolean {
  if (check.envFile || check.ports?.length || check.start || check.sandbox === false) return false;
  if (run.exitCode === null || run.timedOut || run.doubts.length > 0) return false;
  return hasPassed(run) || (!run.loadError && (ranTests(run) || run.diagnostics.length > 0));
}

async function store(
  check: Check,
  request: RunRequest,
  run: Observation,
  cached: boolean,
  context: CheckContext,
): Promise<Run> {
  const { tree, files = null } = request;
  const { exitCode, timedOut, durationMs, sandboxed } = run;
  const title = await context.redactor.text(`${titleOf(check, request)}${cached ? ' (cached)' : ''}`);
  const command = await context.redactor.text(commandOf(check, request));
  const draft = { kind: 'log', tree, title, command, exitCode, timedOut, durationMs, sandboxed } as const;
  const { id } = await context.ledger.addEvidence(draft, run.log);
  return { ...run, evidence: id, tree, cached, files };
}

async function watched(check: Check, request: RunRequest, scratch: Scratch, context: CheckContext) {
  const after = await request.watch?.(scratch);
  const observation = await observe(check, request, scratch, context);
  await after?.();
  return observation;
}

async function observe(
  check: Check,
  request: RunRequest,
  scratch: Scratch,
  context: CheckContext,
): Promise<Observation> {
  const { sandbox, signal } = context.scratch;
  const { place } = scratch;
  const { blobs } = context.ledger;

  const { blob, value } = await blobs.capture(async (sink: TextSink) => {
    const run = withServices(check, context.services, sink, async ({ env, secrets, ports, outside }) => {
      const asking = await askForResults(place, env);
      const started = await fileSystemTime(place.temp);
      const masked = [...secrets, ...scratch.secrets];
      const result = await sandbox.run({
        command: commandOf(check, request),
        place: asking.place,
        cwd: folderOf(check),
        timeoutMs: 1000 * (request.timeoutSeconds ?? check.timeout ?? DEFAULT_TIMEOUT_SECONDS),
        signal,
        env: asking.env,
        secrets: masked,
        hosts: context.hosts,
        ports,
        outside,
        onOutput: (text) => asking.keepReports().then(() => sink(text)),
      });
      return { result, masked, asked: await asking.reports(), started };
    });
    return run.catch(async (error: unknown) => {
      if (!(error instanceof Failure) || signal.aborted) throw error;
      const refusal = await context.redactor.text(`${error.message}\n`);
      await sink(refusal);
      return { refusal };
    });
  });
  signal.throwIfAborted();

  if ('refusal' in value) {
    const nothing = { tests: null, diagnostics: [], loadError: true, hostsRefused: [], logLines: 1 };
    const doubts = [`It could not be run. ${value.refusal.trim()}`];
    return { ...nothing, log: blob, exitCode: null, timedOut: false, durationMs: 0, sandboxed: false, doubts };
  }
  const tree = frozenTree(context.workspace, request.tree);
  const paths = scratchPaths(
    place,
    folderOf(check),
    (await tree.files()).map(({ path }) => path),
  );
  const found = await findReportFiles([place.dir, ...place.overlays.map(({ upper }) => upper)], value.started);
  const output = { log: blobs.lines(blob), asked: value.asked, found };
  const reading = await readOutput(output, paths, tree, context.redactor.with(value.masked));
  const { exitCode, timedOut, durationMs, sandboxed, hostsRefused } = value.result;
  const doubts = [...scratch.warnings, ...reading.doubts];
  const texts = new Map<RepoPath, Promise<string | undefined>>();
  const sources = { ...paths, readText: (path: RepoPath) => remembered(texts, path, () => tree.readText(path)) };
  for (const test of reading.tests ?? []) {
    if (test.outcome === 'failed') test.failure = await failureSignature(test, sources);
  }
  return {
    ...reading,
    log: blob,
    exitCode,
    timedOut,
    durationMs,
    sandboxed,
    hostsRefused,
    doubts,
    setupFailure: scratch.setupFailure,
  };
}

/** File times come from a coarser clock than `Date.now()`, and only compare with each other. */
async function fileSystemTime(folder: string): Promise<number> {
  const mark = join(folder, `countersign-${randomUUID()}`);
  await writeFile(mark, '', { flag: 'wx' });
  return (await stat(mark)).mtimeMs;
}
