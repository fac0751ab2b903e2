// Activation beside the built-in Git extension's, and the extension host's longest pause while a task runs.
// Usage: node scripts/bench.mjs editor [WINDOWS]
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { call, finish, report, startMessagesServer } from '../../test/fixtures/messages-server.ts';
import { provideChromium } from '../setup/chromium.mjs';
import { cleanEnvironment } from '../setup/environment.mjs';
import { OUTPUT, ROOT } from '../setup/paths.mjs';
import { NODE, providePrograms } from '../setup/programs.mjs';
import { main, Problem, run, say } from '../setup/run.mjs';

const EXCHANGE = join(OUTPUT, 'bench-editor.json');
const FILES = 20;
const FUNCTIONS = 150;

const sourceOf = (file: number) =>
  Array.from(
    { length: FUNCTIONS },
    (_, index) => `export function f${file}_${index}(a) {\n  return a + ${index};\n}\n`,
  );

/** A task that gives every stage much to do: a live diff that grows to 200 files, a 10 MB test log and 20 findings. */
function heavyTask() {
  const files = Array.from({ length: FILES }, (_, file) => ({
    path: `src/m${file}.js`,
    content: sourceOf(file).join(''),
  }));
  const noisy = "for (let line = 0; line < 100_000; line++) console.log(`${line} ${'noise '.repeat(16)}`);\n";
  const findings = files.map(({ path }, file) => ({
    severity: 'low',
    title: `Nothing calls f${file}_0`,
    trigger: 'Always.',
    effect: 'It is dead code.',
    citations: [{ path, start: 1, quote: `export function f${file}_0(a) {` }],
  }));
  return {
    implementer: [
      ...files.map((file) => call('write', file)),
      call('shell', { command: 'for n in $(seq 179); do seq 40 > "src/list$n.txt"; sleep 0.05; done' }),
      call('write', { path: 'test/noisy.test.js', content: noisy }),
      call('shell', { command: 'npm test' }),
      finish(),
    ],
    correctness: () => report(findings),
  };
}

async function measureWindow(withTask: boolean) {
  const model = await startMessagesServer(heavyTask());
  try {
    writeFileSync(EXCHANGE, JSON.stringify({ url: model.url, key: model.key, withTask }));
    const args = ['scripts/host-tests.mjs', join(ROOT, 'scripts/editor/launcher.mjs'), 'scripts/bench/editor/probe.ts'];
    await run(NODE, args, { env: cleanEnvironment(), capture: true, name: 'The window' });
    return JSON.parse(readFileSync(EXCHANGE, 'utf8'));
  } finally {
    rmSync(EXCHANGE, { force: true });
    await model.close();
  }
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

await main(async () => {
  const windows = Number(process.argv[2] ?? 3);
  if (!Number.isInteger(windows) || windows < 1) throw new Problem('Usage: node scripts/bench.mjs editor [WINDOWS]', 2);
  await providePrograms(['code-server']);
  process.env.COUNTERSIGN_TEST_CHROMIUM = await provideChromium();
  const samples = [];
  for (let index = 0; index < windows; index++) {
    say(`Window ${index + 1} of ${windows}`);
    samples.push(await measureWindow(index === 0));
  }
  const [{ idle, running, task }] = samples;
  const ratio = median(samples.map(({ ours, git }) => ours / git));
  const verdict = (met: boolean) => (met ? 'met' : 'MISSED');
  const pauses = ({ wall, cpu }) => `${Math.round(wall)} ms (at most ${Math.round(cpu)} ms of its own CPU time)`;
  console.log(`${cpus().length} cores, load ${loadavg()[0].toFixed(1)}`);
  console.log(`Activation in ms, Countersign / Git: ${samples.map(({ ours, git }) => `${ours} / ${git}`).join(', ')}`);
  console.log(`  median ratio ${ratio.toFixed(2)}, target at most 1: ${verdict(ratio <= 1)}`);
  console.log(`Longest pause of the extension host, idle: ${pauses(idle)}`);
  console.log(`  during a task (${task}): ${pauses(running)}, target at most 100 ms: ${verdict(running.wall <= 100)}`);
});
