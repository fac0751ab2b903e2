// node scripts/bench.mjs listing: the time of `countersign list` on 20 and on 2,000 copies of the sample's replayed fix.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';

const CLI = join(import.meta.dirname, '../../dist/cli.js');
const SIZES = [20, 2000];
const RUNS = 5;

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-bench-')));
const root = join(folder, 'shop');

function cli(home: string, args: string[], cwd = root) {
  const env = { PATH: process.env.PATH, HOME: folder, COUNTERSIGN_HOME: join(folder, home) };
  const start = performance.now();
  const output = execFileSync(process.execPath, [CLI, ...args], { cwd, env, maxBuffer: 2 ** 30, stdio: 'pipe' });
  return { ms: performance.now() - start, output };
}

try {
  cli('real', ['sample', root], folder);
  try {
    cli('real', ['run', '--replay']);
  } catch (error) {
    // The replayed fix is blocked.
    if (error.status !== 1) throw error;
  }
  const [checkout] = readdirSync(join(folder, 'real')).filter((name) => /^[0-9a-f]{10}$/.test(name));
  const tasks = join(folder, 'real', checkout!, 'tasks');
  const ledger = join(tasks, readdirSync(tasks)[0]!, 'events.jsonl');
  for (const size of SIZES) {
    for (let number = 0; number < size; number++) {
      const task = join(folder, `${size}`, checkout!, 'tasks', `t${number}`);
      mkdirSync(task, { recursive: true });
      copyFileSync(ledger, join(task, 'events.jsonl'));
    }
  }

  const row = (name: string, [few, many]: number[]) =>
    console.log(`| ${name} | ${Math.round(few!)} ms | ${Math.round(many!)} ms | ${(many! / few!).toFixed(1)} |`);
  console.log('| Command | 20 tasks | 2,000 tasks | Ratio |\n| --- | --- | --- | --- |');
  const first = SIZES.map((size) => cli(`${size}`, ['list']).ms);
  row('`list`, the first time after an upgrade', first);
  for (const args of [['list'], ['list', '--json']]) {
    const runs = Array.from({ length: RUNS }, () =>
      SIZES.map((size) => {
        const { ms, output } = cli(`${size}`, args);
        if (output.toString().match(/awaiting-decision/g)?.length !== size) throw new Error('A task is not listed.');
        return ms;
      }),
    );
    const medians = SIZES.map((_, at) => runs.map((run) => run[at]!).sort((a, b) => a - b)[RUNS >> 1]!);
    row(`\`${args.join(' ')}\``, medians);
  }
  console.log(`\nMedians of ${RUNS}, at a load of ${loadavg()[0]!.toFixed(1)}.`);
} finally {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
