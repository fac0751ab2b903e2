import { randomUUID } from 'node:crypto';
import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { remembered } from '../../base/remembered.ts';
import { folderOf, targetedCommand } from '../../ecosystems/command.ts';
import type { Narrowed } from '../../ecosystems/narrow.ts';
import { injectReporters } from '../../ecosystems/reports/inject-reporters.ts';
import type { TextSink } from '../../ledger/blobs.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Redactor } from '../../policy/redact.ts';
import type { TreeId } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import { Failure } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import type { KnownFailure } from '../../record/remedy.ts';
import { count } from '../../record/text.ts';
import { environmentOf } from '../../sandbox/environment.ts';
import { followsCut } from '../../sandbox/output.ts';
import { type ServiceContext, withServices } from '../../sandbox/services.ts';
import type { Series } from '../../workspace/pool/series.ts';
import { dependencyState, leaseScratch, type Scratch, type ScratchOptions } from '../../workspace/scratch.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { hasPassed, type Observation, ranTests } from '../observation.ts';
import { plainLine } from '../read/read-log.ts';
import { readOutput } from '../read/read-output.ts';
import { findReportFiles } from '../read/report-files.ts';
import { scratchPaths } from '../read/scratch-paths.ts';
import { cacheEntry, forget, recall, remember } from './cache.ts';
import { failureSignature } from './failure-signature.ts';

export const DEFAULT_TIMEOUT_SECONDS = 600;
const [ENDING_LENGTH, ENDING_LINES] = [16_000, 100];
const LOG_CUT =
  'Its log is too long to keep, and the results in the part that was cut were not read. Make it print less.';
/** They describe a terminal or a session, and configure no project. */
const SHELL_STATE =
  /^(_|(OLD)?PWD|SHLVL|SHELL|TERM\w*|COLORTERM|(NO|FORCE)_COLOR|COLUMNS|LINES|(HTTPS?|NO|ALL)_PROXY|npm_\w+)$/i;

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
  /** A connected agent waits for the result. */
  isHurried?: boolean;
}

export interface RunRequest {
  tree: TreeId;
  /** Which tree it is, as in "on the base". */
  where: string;
  /** The tree has the result's manifests. */
  asResult: boolean;
  /** Run only these test files, through the targeted form. */
  files?: RepoPath[];
  /** A form from `narrow` to run instead. It covers `files`, or else the tests named in `selected`. */
  narrowed?: Narrowed;
  selected?: ReadonlySet<string>;
  /** A further attempt. It is never cached. */
  again?: boolean;
  /** Run it, whatever is cached. */
  fresh?: boolean;
  /** Its tree is made for this run alone, so it is not worth keeping. */
  uncached?: boolean;
  series?: Series;
  timeoutSeconds?: number;
  /** Ends the command early, and what it has shown so far is the result. */
  enough?: AbortSignal;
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
  /** The tests that were asked for by name. `files` is empty then. */
  selected?: ReadonlySet<string>;
}

/** Runs a check on a fresh copy of a tree, unless that run is cached. Rejects with the signal's reason on Stop. */
export async function runOn(check: Check, request: RunRequest, context: CheckContext): Promise<Run> {
  const cached = await recallRun(check, request, context);
  return cached ?? storeRun(check, request, await observeOn(check, request, context), false, context);
}

/** The same, always afresh, and without making the log evidence. */
export async function observeOn(check: Check, request: RunRequest, context: CheckContext): Promise<Observation> {
  const options = scratchOptions(check, request, context);
  options.signal.throwIfAborted();
  await options.onProgress(`Running ${titleOf(check, request)}`);
  const scratch = await leaseScratch(context.workspace, request.tree, 'check', options);
  const observation = await watched(check, request, scratch, context).finally(() => scratch.release());
  if (isCacheable(request)) {
    const entry = entryOf(check, request, scratch.dependencyState, context);
    await (isRepeatable(check, observation) ? remember(entry, observation, context.ledger.blobs) : forget(entry));
  }
  return observation;
}

export async function recallRun(check: Check, request: RunRequest, context: CheckContext): Promise<Run | undefined> {
  context.scratch.signal.throwIfAborted();
  if (context.fresh || request.fresh || !isCacheable(request)) return undefined;
  const state = await dependencyState(context.workspace, request.tree, scratchOptions(check, request, context));
  const observation = await recall(entryOf(check, request, state, context), context.ledger.blobs);
  return observation && storeRun(check, request, observation, true, context);
}

function isCacheable({ watch, again, files, uncached }: RunRequest): boolean {
  return !watch && !again && !files && !uncached;
}

function scratchOptions(check: Check, { asResult, series }: RunRequest, { scratch }: CheckContext): ScratchOptions {
  return { ...scratch, installed: asResult ? scratch.installed : undefined, series, outside: check.sandbox === false };
}

function commandOf(check: Check, { files, narrowed }: RunRequest): string {
  return narrowed?.command ?? (files ? targetedCommand(check, files) : check.run);
}

function titleOf(check: Check, { where, files, selected, again }: RunRequest): string {
  const part = selected ? count(selected.size, 'test') : files && count(files.length, 'test file');
  return `${check.id} ${where}${part ? `, ${part} only` : ''}${again ? ', again' : ''}`;
}

function entryOf(check: Check, request: RunRequest, dependencies: string, context: CheckContext): string {
  return cacheEntry(context.workspace.folder, {
    tree: request.tree,
    command: commandOf(check, request),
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
  if (run.exitCode === null || run.timedOut || run.reliabilityWarnings.length > 0) return false;
  return hasPassed(run) || (!run.loadError && (ranTests(run) || run.diagnostics.length > 0));
}

export async function storeRun(
  check: Check,
  request: RunRequest,
  run: Observation,
  cached: boolean,
  context: CheckContext,
): Promise<Run> {
  const { tree, files = null, selected } = request;
  const { exitCode, timedOut, durationMs, sandboxed } = run;
  const title = await context.redactor.text(`${titleOf(check, request)}${cached ? ' (cached)' : ''}`);
  const command = await context.redactor.text(commandOf(check, request));
  const draft = { kind: 'log', tree, title, command, exitCode, timedOut, durationMs, sandboxed } as const;
  const { id } = await context.ledger.addEvidence(draft, run.log);
  return { ...run, evidence: id, tree, cached, files, selected };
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
  let [isCut, ending] = [false, ''];

  const { blob, value } = await blobs.capture(async (sink: TextSink) => {
    const run = withServices(check, context.services, sink, async ({ env, secrets, ports, outside }) => {
      const asking = await injectReporters(place, { ...env, ...request.narrowed?.env });
      const started = await fileSystemTime(place.temp);
      const result = await sandbox.run({
        command: commandOf(check, request),
        place: asking.place,
        cwd: folderOf(check),
        timeoutMs: 1000 * (request.timeoutSeconds ?? check.timeout ?? DEFAULT_TIMEOUT_SECONDS),
        signal: request.enough ? AbortSignal.any([signal, request.enough]) : signal,
        env: asking.env,
        secrets: [...secrets, ...scratch.secrets],
        hosts: context.hosts,
        ports,
        outside,
        onOutput: (text) => {
          isCut ||= followsCut(text);
          ending = (ending + text).slice(-ENDING_LENGTH);
          return asking.keepReports().then(() => sink(text));
        },
      });
      return { result, withheldVariables: variablesWithheld(asking), asked: await asking.reports(), started };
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
    const reliabilityWarnings = [`It could not be run. ${value.refusal.trim()}`];
    return {
      ...nothing,
      log: blob,
      exitCode: null,
      timedOut: false,
      durationMs: 0,
      sandboxed: false,
      reliabilityWarnings,
    };
  }
  const tree = frozenTree(context.workspace, request.tree);
  const paths = scratchPaths(
    place,
    folderOf(check),
    (await tree.files()).map(({ path }) => path),
  );
  const found = await findReportFiles([place.dir, ...place.overlays.map(({ upper }) => upper)], value.started);
  const output = { log: blobs.lines(blob), asked: value.asked, found };
  const reading = await readOutput(output, paths, tree, context.redactor);
  const { exitCode, timedOut, durationMs, sandboxed, hostsRefused } = value.result;
  const reliabilityWarnings = [...scratch.warnings, ...(isCut ? [LOG_CUT] : []), ...reading.reliabilityWarnings];
  const texts = new Map<RepoPath, Promise<string | undefined>>();
  const sources = { ...paths, readText: (path: RepoPath) => remembered(texts, path, () => tree.readText(path)) };
  for (const test of reading.tests ?? []) {
    if (test.outcome !== 'failed') continue;
    test.failure = await failureSignature(test, sources);
  }
  return {
    ...reading,
    log: blob,
    exitCode,
    timedOut,
    durationMs,
    sandboxed,
    hostsRefused,
    reliabilityWarnings,
    setupFailure: scratch.setupFailure,
    ...(exitCode !== 0 && { ending: paths.strip(lastLines(ending)) }),
    isCut,
    notes: scratch.notes,
    withheldPaths: scratch.withheld.map(({ path }) => path),
    unbuiltPaths: scratch.unbuilt,
    withheldVariables: value.withheldVariables,
  };
}

function lastLines(ending: string): string {
  return ending
    .split('\n')
    .slice(ending.length < ENDING_LENGTH ? 0 : 1)
    .slice(-ENDING_LINES)
    .map(plainLine)
    .join('\n');
}

function variablesWithheld(request: Parameters<typeof environmentOf>[0]): string[] {
  const given = environmentOf(request, {});
  return Object.keys(process.env).filter((name) => process.env[name] && !(name in given) && !SHELL_STATE.test(name));
}

/** File times come from a coarser clock than `Date.now()`, and only compare with each other. */
async function fileSystemTime(folder: string): Promise<number> {
  const mark = join(folder, `countersign-${randomUUID()}`);
  await writeFile(mark, '', { flag: 'wx' });
  return (await stat(mark)).mtimeMs;
}
