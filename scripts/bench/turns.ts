// node scripts/bench.mjs turns [--turns N] [--project CLONE --edit FILE:LINE --line CODE]. docs/benchmarks.md has the method.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { openApi } from '../../src/api/connect.ts';
import { noteStart, noteStop, openWorkspace } from '../../src/api/hooks.ts';
import { provideRepository } from './workspace/repository.ts';

const ROOT = join(import.meta.dirname, '../..');
const ROUNDS = 7;
const FILES = 25_000;

const text = { type: 'string' } as const;
const { values } = parseArgs({
  options: { turns: { ...text, default: '1000' }, project: text, edit: text, line: text, keep: text },
});
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-bench-')));
const home = join(folder, 'state');
const env = { ...process.env, COUNTERSIGN_HOME: home };

function timed(cwd: string, [program, ...args]: string[], input = '') {
  const start = performance.now();
  const { stdout, stderr, status } = spawnSync(program!, args, {
    cwd,
    env,
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`${[program, ...args].join(' ')} failed: ${stderr.slice(-500)}`);
  return { ms: performance.now() - start, stdout };
}

const cli = (cwd: string, args: string[], input?: string) =>
  timed(cwd, [process.execPath, join(ROOT, 'dist/cli.js'), ...args], input);
const hook = (cwd: string, name: string) =>
  cli(cwd, ['hook', name, '--host', 'claude'], JSON.stringify({ session_id: 'bench', cwd, prompt: 'Change it' }));
const median = (all: number[]) => all.toSorted((a, b) => a - b)[all.length >> 1]!;

/** The first round is left out: it fills the caches. */
function report(name: string, target: number, round: () => [ours: number, beside: number], rounds = ROUNDS): void {
  const [first, ...pairs] = Array.from({ length: rounds + 1 }, round);
  const [ours, beside] = [0, 1].map((at) => Math.round(median(pairs.map((pair) => pair[at]!))));
  const ratio = median(pairs.map(([one, other]) => one / other));
  console.log(
    `${name}: ${ours} ms beside ${beside} ms, ${ratio.toFixed(2)}×, target ${target}: ${ratio <= target ? 'met' : 'MISSED'}. The first took ${Math.round(first![0])} ms`,
  );
}

function hooksOnManyFiles(): void {
  const root = provideRepository(resolve(values.keep ?? folder, `${FILES}`), FILES, ROOT);
  const beside = () => timed(root, ['git', 'status', '--porcelain']).ms + timed(root, [process.execPath, '-e', '']).ms;
  for (const name of ['start', 'stop']) {
    report(`The ${name} hook, no change`, 3, () => {
      if (name === 'stop') hook(root, 'start');
      const { ms, stdout } = hook(root, name);
      if (stdout.trim() !== '{}') throw new Error(stdout);
      return [ms, beside()];
    });
  }
}

/** Each turn adds the line below that of the place. The file is put back at the end. */
function turnsOnProject(root: string, place: string, line: string): void {
  const [file = '', below] = place.split(':');
  const path = join(root, file);
  const original = readFileSync(path);
  try {
    report(
      'A turn that changes code',
      1.4,
      () => {
        const start = hook(root, 'start').ms;
        writeFileSync(path, readFileSync(path, 'utf8').split('\n').toSpliced(Number(below), 0, line).join('\n'));
        const ours = start + hook(root, 'stop').ms;
        const [{ checks, verdict, reasons }] = JSON.parse(cli(root, ['list', '--json']).stdout);
        console.log(`  ${verdict} ${reasons.join(' ')}`);
        return [ours, timed(root, ['sh', '-c', checks.map(({ run }) => run).join(' && ')]).ms];
      },
      3,
    );
  } finally {
    writeFileSync(path, original);
  }
}

/** In this process, with a check that does nothing, since a thousand starts of Node would show nothing more. */
async function manyTurns(total: number): Promise<void> {
  const { root } = JSON.parse(cli(folder, ['sample', join(folder, 'shop'), '--json']).stdout);
  cli(root, ['local', 'check', 'true']);
  const api = await openApi(root, { assets: join(ROOT, 'dist'), home, attended: false });
  const ws = await openWorkspace(root, home);
  for (let turn = 1; turn <= total; turn++) {
    const which = { host: 'claude', conversation: `chat ${Math.floor(turn / 20)}` } as const;
    await noteStart(ws, which, `Turn ${turn}`);
    writeFileSync(join(root, `src/part${turn % 50}.js`), `export const value = ${turn};\n`.repeat(40));
    await noteStop(ws, { ...which, isInterrupted: false, isRetry: false });
    await api.finishTurn(which);
    if (turn !== 20 && turn !== total) continue;
    const [{ bytes, limit }, { tasks }] = [await api.diskUse(), await api.list()];
    const list = median(Array.from({ length: ROUNDS }, () => cli(root, ['list']).ms));
    const start = median(Array.from({ length: ROUNDS }, () => hook(root, 'start').ms));
    console.log(
      `${tasks.length} turns: ${Math.round(bytes / 1e6)} MB of ${limit / 1e6}, list ${Math.round(list)} ms, start hook ${Math.round(start)} ms`,
    );
  }
  await Promise.all([api.close(), ws.close()]);
}

try {
  if (values.project) turnsOnProject(resolve(values.project), values.edit!, values.line!);
  else {
    hooksOnManyFiles();
    await manyTurns(Number(values.turns));
  }
  console.log(`Load ${loadavg()[0]!.toFixed(1)}.`);
} finally {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
