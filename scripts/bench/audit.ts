// node scripts/bench.mjs audit REPOSITORY [RUNS]. docs/benchmarks.md has the method.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Task } from '../../src/record/task.ts';

const CLI = join(import.meta.dirname, '../../dist/cli.js');
const TARGET = { ratio: 12, megabytes: 500 };
const SAMPLE_MS = 250;

interface Run {
  seconds: number;
  /** Of the command line's own process. Unlike wall time, it hardly depends on the machine's load. */
  cpuSeconds: number;
  megabytes: number;
  task: Task;
}

/** A repository of its own, so that the snapshot of a part does not pay for the whole. */
function copyOf(source: string, paths: string[], root: string): string {
  mkdirSync(root);
  for (const path of paths) cpSync(join(source, path), join(root, path), { recursive: true, verbatimSymlinks: true });
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], {
      cwd: root,
    });
  git('init', '--quiet');
  git('add', '--force', '.');
  git('commit', '--quiet', '--message=Start');
  git('repack', '-adq');
  return root;
}

/** The resident kilobytes of a process's descendants. */
function kilobytesBelow(pid: number): Promise<number> {
  return new Promise((done) => {
    execFile('ps', ['-A', '-o', 'pid=,ppid=,rss='], (_, output) => {
      const rows = output.split('\n').map((row) => row.trim().split(/\s+/).map(Number));
      const below = (parent: number): number =>
        rows.reduce((sum, [child, of, size]) => (of === parent ? sum + size! + below(child!) : sum), 0);
      done(below(pid));
    });
  });
}

/** One whole run of the command line, with an empty state folder. */
async function audit(root: string, folder: string): Promise<Run> {
  const home = mkdtempSync(join(folder, 'home-'));
  const [hook, peak] = [join(home, 'peak.cjs'), join(home, 'peak')];
  const write = `require('fs').writeFileSync(${JSON.stringify(peak)}, JSON.stringify(process.resourceUsage()))`;
  writeFileSync(hook, `process.on('exit', () => ${write});`);
  const env = { PATH: process.env.PATH, HOME: home, COUNTERSIGN_HOME: join(home, 'state') };
  let children = 0;
  const began = performance.now();
  const output = await new Promise<string>((done) => {
    const args = ['--require', hook, CLI, 'audit', '--no-model', '--json'];
    const { pid } = execFile(process.execPath, args, { cwd: root, env, maxBuffer: 2 ** 29 }, (_, stdout) => {
      clearInterval(sampler);
      done(stdout);
    });
    const sample = async () => (children = Math.max(await kilobytesBelow(pid!), children));
    const sampler = setInterval(() => void sample(), SAMPLE_MS);
  });
  const seconds = (performance.now() - began) / 1000;
  const { error, ...task } = JSON.parse(output) as Task & { error?: { message: string } };
  if (error) throw new Error(error.message);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(peak, 'utf8')) as NodeJS.ResourceUsage;
  return {
    seconds,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: ((maxRSS + children) * 1024) / 1e6,
    task,
  };
}

async function benchmark(source: string, rounds: number, folder: string): Promise<void> {
  const listed = execFileSync('git', ['ls-files', '-z'], { cwd: source, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const paths = listed.split('\0').filter((path) => path && existsSync(join(source, path)));
  const sizes = [paths.slice(0, 1), paths.filter((_, at) => at % 10 === 0), paths].map((some, at) => {
    return { root: copyOf(source, some, join(folder, `part-${at}`)), runs: [] as Run[] };
  });
  for (let round = 0; round < rounds; round++) for (const { root, runs } of sizes) runs.push(await audit(root, folder));

  const rows = sizes.map(({ runs }) => {
    const { seconds, cpuSeconds, task } = runs.toSorted((a, b) => a.seconds - b.seconds)[(runs.length - 1) >> 1]!;
    const { files, languages } = task.audit!.map;
    return {
      files: files.length,
      'lines of source': languages.reduce((sum, { lines }) => sum + lines, 0),
      findings: task.findings.length,
      seconds: Number(seconds.toFixed(1)),
      'CPU seconds': Number(cpuSeconds.toFixed(1)),
      'peak MB': Math.round(Math.max(...runs.map(({ megabytes }) => megabytes))),
    };
  });
  console.table(rows);
  const [one, tenth, whole] = rows.map(({ seconds }) => seconds) as [number, number, number];
  console.log(`Ten times the files took ${(whole / tenth).toFixed(1)} times the time (target: ${TARGET.ratio}).`);
  console.log(`Less the time for one file: ${((whole - one) / (tenth - one)).toFixed(1)} times.`);
  console.log(
    `Peak memory: ${rows[2]!['peak MB']} MB (target: ${TARGET.megabytes}). Load: ${loadavg()[1]!.toFixed(1)}.`,
  );
  if (whole / tenth > TARGET.ratio || rows[2]!['peak MB'] > TARGET.megabytes) process.exitCode = 1;
}

const [source, runs = '3'] = process.argv.slice(2);
if (source && existsSync(join(source, '.git')) && /^[1-9]\d*$/.test(runs)) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
  await benchmark(resolve(source), Number(runs), folder).finally(() =>
    rmSync(folder, { recursive: true, force: true }),
  );
} else {
  console.error(
    'Usage: node scripts/bench.mjs audit REPOSITORY [RUNS], where REPOSITORY is the root of a git checkout.',
  );
  process.exitCode = 2;
}
