import { execFileSync } from 'node:child_process';
import type { TreeId } from '../../../src/record/change.ts';
import { openWorkspace, type Workspace } from '../../../src/workspace/workspace.ts';
import { storeTree } from '../../../test/fixtures/stored-change.ts';
import { loadBaseline } from './baseline.ts';
import type { Pair } from './pairs.ts';

const ROUNDS = 5;
const SCALE = 10;

export const MEASURE = '--measure';

type Job =
  | { who: 'lenses'; root: string; home: string; trees: TreeId[]; assets: string }
  | { who: 'baseline'; folder: string; texts: Pair['texts'][] };

/** Milliseconds for the first run in a process, which loads all that it needs, and for the second. */
interface Measurement {
  cold: number;
  warm: number;
  megabytes: number;
}

async function prepare(job: Job): Promise<{ run(): unknown; close?(): Promise<void> }> {
  if (job.who === 'baseline') {
    const baseline = loadBaseline(job.folder);
    return { run: () => job.texts.map(({ fixed, flawed }) => baseline(fixed, flawed)) };
  }
  const { runLenses } = await import('./lenses.ts');
  const ws = await openWorkspace(job.root, job.home);
  return { run: () => runLenses(ws, job.trees, job.assets), close: () => ws.close() };
}

/** The body of a measuring process. Its clock starts with the process. */
export async function measure(job: Job): Promise<Measurement> {
  const work = await prepare(job);
  await work.run();
  const cold = performance.now();
  const megabytes = process.resourceUsage().maxRSS / 1024;
  await work.run();
  const warm = performance.now() - cold;
  await work.close?.();
  return { cold, warm, megabytes };
}

function inFreshProcess(job: Job): Measurement {
  return JSON.parse(
    execFileSync(process.execPath, [process.argv[1]!, MEASURE], { input: JSON.stringify(job), encoding: 'utf8' }),
  );
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

/** Times one change that holds every pair, beside the baseline on the same files, and then ten copies of it. */
export async function speed(pairs: Pair[], ws: Workspace, assets: string, baselineFolder: string): Promise<void> {
  async function lensJob(copies: number): Promise<Job> {
    const tree = (version: 'fixed' | 'flawed') => {
      const files = Array.from({ length: copies }, (_, copy) =>
        pairs.map(({ id, file, texts }) => [`${copy}/${id}/${file}`, `${texts[version]}\n// ${copy}\n`]),
      );
      return storeTree(ws, Object.fromEntries(files.flat()));
    };
    return { who: 'lenses', root: ws.root, home: ws.home, trees: [await tree('fixed'), await tree('flawed')], assets };
  }
  const jobs: Job[] = [
    await lensJob(1),
    { who: 'baseline', folder: baselineFolder, texts: pairs.map(({ texts }) => texts) },
    await lensJob(SCALE),
  ];
  // The three take turns, so that other load on the machine falls on all alike.
  const rounds = Array.from({ length: ROUNDS }, () => jobs.map(inFreshProcess));
  const names = [
    `Lenses, ${pairs.length} files`,
    `ESLint baseline, ${pairs.length} files`,
    `Lenses, ${pairs.length * SCALE} files`,
  ];
  console.log(`\nSpeed, median of ${ROUNDS} rounds`);
  names.forEach((name, job) => {
    const of = (key: keyof Measurement) => Math.round(median(rounds.map((round) => round[job]![key])));
    console.log(`${name.padEnd(32)}cold ${of('cold')} ms, warm ${of('warm')} ms, peak ${of('megabytes')} MB`);
  });
  const ratio = (top: number, bottom: number) =>
    (['cold', 'warm'] as const)
      .map((key) => `${key} ${median(rounds.map((round) => round[top]![key] / round[bottom]![key])).toFixed(2)}`)
      .join(', ');
  console.log(
    `${'Lenses / baseline'.padEnd(32)}${ratio(0, 1)}\n${`${SCALE} times the diff / once`.padEnd(32)}${ratio(2, 0)}`,
  );
}
