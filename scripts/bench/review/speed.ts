import { execFileSync } from 'node:child_process';
import type { TreeId } from '../../../src/record/change.ts';
import { openWorkspace, type Workspace } from '../../../src/workspace/workspace.ts';
import { storeTree } from '../../../test/fixtures/stored-change.ts';
import { loadBaseline } from './baseline.ts';
import type { Pair } from './pairs.ts';

const ROUNDS = 3;
const SCALE = 10;

export const MEASURE = '--measure';

type Job =
  | { who: 'lenses'; root: string; home: string; once: TreeId[]; scaled: TreeId[]; assets: string }
  | { who: 'baseline'; folder: string; texts: Pair['texts'][] };

/** Other load stretches the wall time, so the process's own CPU time stands beside it. Both are in milliseconds. */
interface Cost {
  wall: number;
  cpu: number;
  megabytes: number;
}

function spent(): Cost {
  const { user, system } = process.cpuUsage();
  return { wall: performance.now(), cpu: (user + system) / 1000, megabytes: process.resourceUsage().maxRSS / 1024 };
}

/** The cost of each step. That of the first includes the start of the process and all that it loads. */
async function inTurn(steps: (() => unknown)[]): Promise<Cost[]> {
  const costs: Cost[] = [];
  let before = { wall: 0, cpu: 0 };
  for (const step of steps) {
    await step();
    const now = spent();
    costs.push({ ...now, wall: now.wall - before.wall, cpu: now.cpu - before.cpu });
    before = now;
  }
  return costs;
}

/** The body of a measuring process: a cold run, a warm one, and for the lenses one on the larger change. */
export async function measure(job: Job): Promise<Cost[]> {
  if (job.who === 'baseline') {
    const baseline = loadBaseline(job.folder);
    const run = () => job.texts.map(({ fixed, flawed }) => baseline(fixed, flawed));
    return inTurn([run, run]);
  }
  const { runLenses } = await import('./lenses.ts');
  const ws = await openWorkspace(job.root, job.home);
  const steps = [job.once, job.once, job.scaled].map((trees) => () => runLenses(ws, trees, job.assets));
  return inTurn(steps).finally(() => ws.close());
}

function inFreshProcess(job: Job): Cost[] {
  return JSON.parse(
    execFileSync(process.execPath, [process.argv[1]!, MEASURE], { input: JSON.stringify(job), encoding: 'utf8' }),
  );
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

/** Times one change that holds every pair, beside the baseline on the same files, and then ten copies of it. */
export async function speed(pairs: Pair[], ws: Workspace, assets: string, baselineFolder: string): Promise<void> {
  async function treesOf(copies: number): Promise<TreeId[]> {
    const tree = (version: 'fixed' | 'flawed') => {
      const files = Array.from({ length: copies }, (_, copy) =>
        pairs.map(({ id, file, texts }) => [`${copy}/${id}/${file}`, `${texts[version]}\n// ${copy}\n`]),
      );
      return storeTree(ws, Object.fromEntries(files.flat()));
    };
    return [await tree('fixed'), await tree('flawed')];
  }
  const jobs: Job[] = [
    { who: 'lenses', root: ws.root, home: ws.home, once: await treesOf(1), scaled: await treesOf(SCALE), assets },
    { who: 'baseline', folder: baselineFolder, texts: pairs.map(({ texts }) => texts) },
  ];
  // The two take turns, so that other load on the machine falls on both alike.
  const rounds = Array.from({ length: ROUNDS }, () => jobs.flatMap(inFreshProcess));
  const names = ['Lenses, cold', 'Lenses, warm', `Lenses, ${SCALE} times the diff`, 'Baseline, cold', 'Baseline, warm'];
  const print = (name: string, figures: string) => console.log(`${name.padEnd(32)}${figures}`);
  console.log(`\nSpeed on ${pairs.length} files, median of ${ROUNDS} rounds`);
  names.forEach((name, step) => {
    const of = (key: keyof Cost) => Math.round(median(rounds.map((round) => round[step]![key])));
    print(name, `wall ${of('wall')} ms, CPU ${of('cpu')} ms, peak ${of('megabytes')} MB`);
  });
  const ratio = (top: number, bottom: number) =>
    (['wall', 'cpu'] as const)
      .map((key) => `${key} ${median(rounds.map((round) => round[top]![key] / round[bottom]![key])).toFixed(2)}`)
      .join(', ');
  print('Lenses / baseline, cold', ratio(0, 3));
  print('Lenses / baseline, warm', ratio(1, 4));
  print(`${SCALE} times the diff / once`, ratio(2, 1));
}
