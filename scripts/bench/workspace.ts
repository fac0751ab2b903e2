// node scripts/bench.mjs workspace [--files N]... [--rounds N] [--keep FOLDER] [--no-install]. docs/benchmarks.md has the method.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../../src/record/failure.ts';
import { measure, START, STATUS, timed, type Job } from './workspace/measure.ts';
import { git, npmCi, provideRepository } from './workspace/repository.ts';

const ROOT = join(import.meta.dirname, '../..');
const MEASURE = '--measure';
const USAGE = 'Usage: node scripts/bench.mjs workspace [--files N]... [--rounds N] [--keep FOLDER] [--no-install]';
const FEWEST_FILES = 2000;

function readOptions() {
  try {
    const { values } = parseArgs({
      allowNegative: true,
      options: {
        files: { type: 'string', multiple: true, default: ['25000', '100000'] },
        rounds: { type: 'string', default: '5' },
        keep: { type: 'string' },
        install: { type: 'boolean', default: true },
      },
    });
    const [sizes, rounds] = [values.files.map(Number), Number(values.rounds)];
    if (!sizes.every((size) => Number.isInteger(size) && size >= FEWEST_FILES))
      throw new Error(`--files takes a whole number from ${FEWEST_FILES}.`);
    if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a whole number from 1.');
    return { ...values, sizes, rounds };
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return process.exit(2);
  }
}

/** What other tools do to give an agent a place where tests run. */
async function worktreeAndInstall(root: string): Promise<number> {
  const worktree = join(root, '../worktree');
  rmSync(worktree, { recursive: true, force: true });
  git(root, ['worktree', 'prune']);
  const [milliseconds] = await timed(() => {
    git(root, ['worktree', 'add', '-q', '--detach', worktree]);
    npmCi(worktree);
  });
  return milliseconds;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;
const against = (met: boolean, target: string) => `target ${target}: ${met ? 'met' : 'MISSED'}`;
const row = (name: string, figure: string, note = '') =>
  console.log(`${name.padEnd(40)}${figure.padStart(10)}   ${note}`);

async function report(job: Job, files: number, install: boolean): Promise<void> {
  // A process of its own has a peak memory of its own.
  const args = [
    ...process.execArgv.filter((flag) => flag !== '--enable-source-maps'),
    process.argv[1]!,
    MEASURE,
    JSON.stringify(job),
  ];
  const output = execFileSync(process.execPath, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  const { rounds, megabytes } = JSON.parse(output) as Awaited<ReturnType<typeof measure>>;
  console.log(
    `\n${files} files, median of ${rounds.length} rounds, load ${loadavg()[0]!.toFixed(1)} on ${cpus().length} cores`,
  );
  const time = (name: string) => median(rounds.map((round) => round[name]!));
  for (const name of Object.keys(rounds[0]!)) {
    const ratio = median(rounds.map((round) => round[name]! / round[STATUS]!));
    const limit = name === START ? 5 : name.startsWith('freeze') ? 2 : undefined;
    const target = limit === undefined ? '' : `, ${against(ratio <= limit, `at most ${limit}×`)}`;
    row(name, `${Math.round(time(name))} ms`, name === STATUS ? '' : `${ratio.toFixed(1)}× git status${target}`);
  }
  row('peak memory', `${Math.round(megabytes)} MB`, against(megabytes < 300, 'under 300 MB'));
  if (!install) return;
  const usual = await worktreeAndInstall(job.root);
  const gain = usual / time(START);
  row(
    'git worktree add and npm ci, once',
    `${Math.round(usual)} ms`,
    `${gain.toFixed(0)}× start, ${against(gain >= 10, 'at least 10×')}`,
  );
}

async function benchmark(): Promise<void> {
  const { sizes, rounds, keep, install } = readOptions();
  const data = keep === undefined ? mkdtempSync(join(tmpdir(), 'countersign-bench-')) : resolve(keep);
  try {
    for (const files of sizes) {
      const folder = join(data, `bench-${files}`);
      const root = provideRepository(folder, files, ROOT);
      await report({ root, home: join(folder, 'state'), assets: join(ROOT, 'dist'), rounds }, files, install);
    }
  } finally {
    if (keep === undefined) rmSync(data, { recursive: true, force: true });
  }
}

if (process.argv[2] === MEASURE) console.log(JSON.stringify(await measure(JSON.parse(process.argv[3]!) as Job)));
else await benchmark();
