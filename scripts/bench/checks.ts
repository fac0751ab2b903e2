// node scripts/bench.mjs checks COMMAND: the cost of reviewing this folder's uncommitted work, beside its own test command.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const CLI = join(import.meta.dirname, '../../dist/cli.js');
const [command, source] = process.argv.slice(2);
if (!source) throw new Error('Usage: npm run bench -- checks "TEST COMMAND" CHANGED_SOURCE_FILE');

const home = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
const env = { ...process.env, COUNTERSIGN_HOME: home, COUNTERSIGN_HUNK_SECONDS: '0' };

/** A sandbox's processes are not waited for by ours, so CPU time is the whole machine's. It needs an idle Linux machine. */
function busySeconds(): number {
  const [user, nice, system] = readFileSync('/proc/stat', 'utf8').split(/\s+/).slice(1, 4).map(Number);
  return (user + nice + system) / 100;
}

function timed(program: string, args: string[]) {
  const [start, busy] = [performance.now(), busySeconds()];
  const { stdout } = spawnSync(program, args, { env, encoding: 'utf8', maxBuffer: 2 ** 30 });
  return { wall: (performance.now() - start) / 1000, cpu: busySeconds() - busy, stdout };
}

const own = () => timed('bash', ['-c', command]);
const review = () => timed(process.execPath, [CLI, 'review', '--no-model', '--json']);

const before = readFileSync(source);
try {
  own();
  const warm = own();
  const first = review();
  // The later review is of another result on the same base. Its owner has to build that too.
  appendFileSync(source, '\n');
  const edited = own();
  const later = review();
  console.log(
    '| Run | Seconds | CPU seconds | Time ratio | CPU ratio | Proof |\n| --- | --- | --- | --- | --- | --- |',
  );
  const rows = {
    'Own command': [warm],
    'First review': [first, warm],
    'Own command, after an edit': [edited],
    'Later review': [later, edited],
  };
  for (const [name, [run, beside]] of Object.entries(rows)) {
    const ratios = beside
      ? [(run.wall / beside.wall).toFixed(1), (run.cpu / beside.cpu).toFixed(1), JSON.parse(run.stdout).proof]
      : ['', '', ''];
    console.log(`| ${[name, run.wall.toFixed(1), run.cpu.toFixed(1), ...ratios].join(' | ')} |`);
  }
} finally {
  writeFileSync(source, before);
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
