// npm run bench:review -- LABELS [--no-speed]. docs/trust-boundary.md has the method.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../../src/record/failure.ts';
import { emptyWorkspace } from '../../test/fixtures/stored-change.ts';
import { installBaseline, loadBaseline } from './review/baseline.ts';
import { loadPairs } from './review/pairs.ts';
import { MEASURE, measure, speed } from './review/speed.ts';

const ROOT = join(import.meta.dirname, '../..');
const ASSETS = join(ROOT, 'dist');
const CACHE = join(ROOT, '.tools/bench-review');

async function benchmark([labels, ...options]: string[]): Promise<void> {
  if (!labels || labels.startsWith('-') || options.some((option) => option !== '--no-speed')) {
    throw new Failure('usage', 'bad-usage', 'Usage: npm run bench:review -- LABELS [--no-speed]');
  }
  const pairs = loadPairs(labels, join(CACHE, 'packages'));
  const baseline = join(CACHE, 'baseline');
  installBaseline(baseline);
  // Imported late, so that the process which times the baseline does not load the lenses.
  const { score } = await import('./review/score.ts');
  const folder = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
  const ws = await emptyWorkspace(folder);
  try {
    await score(pairs, ws, ASSETS, loadBaseline(baseline));
    if (options.length === 0) await speed(pairs, ws, ASSETS, baseline);
  } finally {
    await ws.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

try {
  if (process.argv[2] === MEASURE) console.log(JSON.stringify(await measure(JSON.parse(readFileSync(0, 'utf8')))));
  else await benchmark(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(error.message);
  process.exitCode = error.kind === 'usage' ? 2 : 1;
}
