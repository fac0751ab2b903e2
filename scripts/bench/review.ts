// npm run bench:review -- LABELS [OPTION]... docs/benchmarks.md has the method.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { Failure, messageOf } from '../../src/record/failure.ts';
import { ModelChoice } from '../../src/record/model-choice.ts';
import { emptyWorkspace } from '../../test/fixtures/stored-change.ts';
import { installBaseline, loadBaseline } from './review/baseline.ts';
import { loadPairs } from './review/pairs.ts';
import { MEASURE, measure, speed } from './review/speed.ts';

const ROOT = join(import.meta.dirname, '../..');
const ASSETS = join(ROOT, 'dist');
const CACHE = join(ROOT, '.tools/bench-review');

const USAGE = 'Usage: npm run bench:review -- LABELS [--no-speed] [--models] [--provider NAME] [--model ID]';

function readOptions(args: string[]) {
  try {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      allowNegative: true,
      options: {
        speed: { type: 'boolean', default: true },
        models: { type: 'boolean' },
        provider: { type: 'string' },
        model: { type: 'string' },
      },
    });
    if (positionals.length !== 1) throw new Error('Name one file of labels.');
    // Models cost money, so they run only when asked for.
    const choice = (values.models ?? values.provider ?? values.model) ? ModelChoice.parse(values) : undefined;
    return { labels: positionals[0]!, timed: values.speed, choice };
  } catch (error) {
    throw new Failure('usage', 'bad-usage', `${messageOf(error)}\n${USAGE}`);
  }
}

async function benchmark(args: string[]): Promise<void> {
  const { labels, timed, choice } = readOptions(args);
  const pairs = loadPairs(labels, join(CACHE, 'packages'));
  const baseline = join(CACHE, 'baseline');
  installBaseline(baseline);
  // Imported late, so that the process which times the baseline does not load the lenses.
  const { score } = await import('./review/score.ts');
  const folder = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
  const ws = await emptyWorkspace(folder);
  try {
    await score(pairs, ws, ASSETS, loadBaseline(baseline));
    if (timed) await speed(pairs, ws, ASSETS, baseline);
    if (choice) await (await import('./review/models.ts')).scoreModels(pairs, choice);
  } finally {
    await ws.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

try {
  if (process.argv[2] === MEASURE) console.log(JSON.stringify(await measure(JSON.parse(await text(process.stdin)))));
  else await benchmark(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(error.message);
  process.exitCode = error.kind === 'usage' ? 2 : 1;
}
