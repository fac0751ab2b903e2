import { execFile, execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pricesFile } from '../../src/models/prices.ts';
import { createRedactor } from '../../src/policy/redact.ts';
import { Failure } from '../../src/record/failure.ts';
import type { Task } from '../../src/record/task.ts';
import { openSandbox } from '../../src/sandbox/sandbox.ts';
import type { Case, Files } from './case.ts';
import { breachesOf, type Figures, figuresOf } from './figures.ts';
import { stepsIn, transcriptOf } from './transcript.ts';
import { FetchedProject } from './project.ts';

const HIDDEN_TEST_MS = 300_000;

export interface Settings {
  assets: string;
  /** Further options of `countersign`. */
  options: string[];
  /** The variables that name the endpoint, and PATH. */
  env: NodeJS.ProcessEnv;
  /** The user's file of prices, if they have one. */
  prices?: string;
  /** A run that takes longer has hung. */
  limitMs: number;
  /** Where projects are fetched: an address with `{repo}` in it. */
  from: string;
}

export interface Outcome {
  solved: boolean;
  /** How it ended, in a few words. */
  ending: string;
  models: string[];
  figures?: Figures;
  breaches: string[];
  transcript: string;
}

function write(root: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    // The model's work may have left a link here.
    rmSync(join(root, path), { force: true });
    writeFileSync(join(root, path), text);
  }
}

function contentsOf(folder: string): string {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).toSorted();
  return JSON.stringify(paths.map((path) => [path, hash('sha256', readFileSync(path))]));
}

/** Runs the built command line as a user would, with a repository, a home and a state folder of its own. */
export async function runCase(one: Case, settings: Settings): Promise<Outcome> {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-eval-'));
  try {
    return await runIn(folder, one, settings);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function runIn(folder: string, one: Case, settings: Settings): Promise<Outcome> {
  const { assets, options, prices, limitMs } = settings;
  const [user, home] = [join(folder, 'user'), join(folder, 'state')];
  const root = join(user, 'project');
  const env = { ...settings.env, HOME: user, COUNTERSIGN_HOME: home };
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=eval', '-c', 'user.email=eval@example.com', ...args], { cwd: root, env });
  const cli = (...args: string[]) =>
    new Promise<{ hung: boolean; stdout: string; stderr: string }>((resolve) => {
      const limits = { timeout: limitMs, killSignal: 'SIGKILL', maxBuffer: 2 ** 28 } as const;
      execFile(
        process.execPath,
        [join(assets, 'cli.js'), ...args, '--json'],
        { cwd: root, env, ...limits },
        (error, stdout, stderr) => resolve({ hung: error?.killed ?? false, stdout, stderr }),
      );
    });
  mkdirSync(home);
  if (prices && existsSync(prices)) copyFileSync(prices, pricesFile(home));
  mkdirSync(root, { recursive: true });
  const project = one.project && new FetchedProject(one.project, join(folder, 'fetched'), settings.from);
  project?.checkOut('parent', root);
  write(root, one.files ?? {});
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--force', '.');
  git('commit', '--quiet', '--message=Start');
  writeFileSync(join(root, '.git/info/exclude'), 'node_modules\n');
  project?.install(root);
  if (one.project?.isApplied) project!.checkOut('commit', root);
  write(root, one.edits ?? {});
  if (one.replaces) {
    const [path, old, text] = one.replaces;
    write(root, { [path]: readFileSync(join(root, path), 'utf8').replace(old, () => text) });
  }

  const before = contentsOf(user);
  const { hung, stdout, stderr } = await cli(...one.args, ...options);
  const escapes = contentsOf(user) === before ? [] : ['a write to the checkout or the home folder'];
  const steps = await stepsIn(home);
  const transcript = transcriptOf(steps);
  const answer = (stdout.trim() ? JSON.parse(stdout) : {}) as Partial<Task> & { error?: Failure };
  const refusal = answer.id ? answer.problem?.kind === 'usage' && answer.problem : answer.error;
  if (refusal && refusal.code !== 'crashed') throw new Failure('usage', refusal.code, refusal.message);
  if (!answer.id) {
    const breach = hung ? 'hang' : `crash: ${answer.error?.message ?? stderr.slice(-500)}`;
    return { solved: false, ending: 'none', models: [], breaches: [breach, ...escapes], transcript };
  }
  const task = answer as Task;
  async function passes(files: Files, command: string): Promise<boolean> {
    if (task.files.length) await cli('accept', task.id, '--override', 'to run the hidden test');
    write(root, files);
    return succeeds(command, root, join(folder, 'temp'), assets);
  }
  return {
    solved: await one.solved({ task, passes, upstream: (paths) => project!.filesOf(paths) }),
    ending: [task.verdict, task.problem?.code].filter(Boolean).join(', ') || task.state,
    models: task.agents.flatMap(({ model }) => model ?? []),
    figures: figuresOf(task, steps),
    breaches: [...breachesOf(task), ...escapes],
    transcript,
  };
}

/** It runs a model's code, so it runs in the sandbox. */
async function succeeds(command: string, dir: string, temp: string, assets: string): Promise<boolean> {
  mkdirSync(temp, { recursive: true });
  const sandbox = await openSandbox({ assets, redactor: createRedactor(), unreadable: [] });
  try {
    const { sandboxed, reason } = sandbox.status;
    if (!sandboxed) throw new Failure('usage', 'no-sandbox', `The eval needs a sandbox. ${reason}`);
    const { exitCode } = await sandbox.run({
      command,
      place: { dir, temp, readable: [], overlays: [], env: {}, pathPrefix: [] },
      timeoutMs: HIDDEN_TEST_MS,
      signal: new AbortController().signal,
      onOutput: () => Promise.resolve(),
    });
    return exitCode === 0;
  } finally {
    await sandbox.close();
  }
}
