// node scripts/bench.mjs noise CLONE... counts the alarms on ordinary commits. docs/benchmarks.md has the method.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Failure, messageOf } from '../../src/record/failure.ts';
import { reviewTrees } from '../../src/workspace/review-trees.ts';
import { openWorkspace, type Workspace } from '../../src/workspace/workspace.ts';
import { runLenses } from './review/lenses.ts';

const ASSETS = join(import.meta.dirname, '../../dist');
const COMMITS = 100;
const USAGE = 'Usage: node scripts/bench.mjs noise [--lens ID]... [--grep PATTERN] CLONE...';

const options = { lens: { type: 'string', multiple: true }, grep: { type: 'string' } } as const;
const { values, positionals: clones } = parseArgs({ options, allowPositionals: true });

function latestCommits(root: string): string[] {
  const chosen = values.grep ? ['-i', '-E', `--grep=${values.grep}`] : [`-${COMMITS}`];
  const log = ['log', '--no-merges', '--min-parents=1', '--format=%h %s', ...chosen];
  return execFileSync('git', log, { cwd: root, encoding: 'utf8' }).trimEnd().split('\n');
}

/** Prints the medium and high findings of a commit and the files that a lens could not read. */
async function reviewCommit(ws: Workspace, commit: string): Promise<{ high: boolean; alarm: boolean }> {
  const [head] = commit.split(' ');
  const { baseTree, resultTree } = await reviewTrees(ws, { base: `${head}^`, head });
  const reports = await runLenses(ws, [baseTree, resultTree], ASSETS, values.lens);
  const alarms = reports
    .flatMap(({ findings }) => findings)
    .filter(({ severity }) => severity === 'high' || severity === 'medium');
  const lines = [
    ...alarms.map(({ severity, rule, path, line, title }) => `${severity} ${rule} ${path}:${line ?? ''} ${title}`),
    ...reports.flatMap(({ gaps }) => gaps).map(({ path, reason }) => `not inspected: ${path}: ${reason}`),
  ];
  if (lines.length > 0) console.log([commit, ...lines].join('\n  '));
  return { high: alarms.some(({ severity }) => severity === 'high'), alarm: alarms.length > 0 };
}

async function countNoise(clone: string): Promise<string> {
  const home = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
  const ws = await openWorkspace(resolve(clone), home);
  try {
    const commits = latestCommits(ws.root);
    const outcomes = [];
    for (const commit of commits) outcomes.push(await reviewCommit(ws, commit));
    const [high, alarm] = [outcomes.filter((one) => one.high), outcomes.filter((one) => one.alarm)];
    const range = `${commits.length} commits up to ${commits[0]!.split(' ')[0]}`;
    return `${basename(ws.root)}, ${range}: ${high.length} high, ${alarm.length} medium or high`;
  } finally {
    await ws.close();
    rmSync(home, { recursive: true, force: true });
  }
}

try {
  if (clones.length === 0) throw new Failure('usage', 'bad-usage', USAGE);
  const totals = [];
  for (const clone of clones) totals.push(await countNoise(clone));
  console.log(`\n${totals.join('\n')}`);
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(messageOf(error));
  process.exitCode = error.kind === 'usage' ? 2 : 1;
}
