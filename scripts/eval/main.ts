import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { stateHome } from '../../src/base/state-home.ts';
import { pricesFile } from '../../src/models/prices.ts';
import { DEFAULT_BUDGET, formatUsd } from '../../src/record/budget.ts';
import { Failure } from '../../src/record/failure.ts';
import { AUDIT_CASES } from './audits.ts';
import type { Figures } from './figures.ts';
import { FIX_CASES } from './fixes.ts';
import { REVIEW_CASES } from './reviews.ts';
import { type Outcome, runCase } from './run-case.ts';
import type { Case } from './case.ts';
import { REAL_CASES } from './real.ts';

const CASES = [...FIX_CASES, ...REVIEW_CASES, ...AUDIT_CASES];
/** The name for all the cases that fetch a project. They run only when asked for. */
const REAL = 'real';

const ROOT = join(import.meta.dirname, '../..');
const PASSED_ON = /^(PATH|(ANTHROPIC|OPENAI)_(API_KEY|BASE_URL)|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;
/** For all that the budget's minutes leave out, such as the checks. */
const SPARE_MINUTES = 10;

type Result = Omit<Outcome, 'transcript'> & { kind: string; name: string };

function summaryOf(results: Result[]): string[] {
  const total = (key: keyof Figures) => results.reduce((sum, { figures }) => sum + (figures?.[key] ?? 0), 0);
  const solved = [...Map.groupBy(results, ({ kind }) => kind)].map(
    ([kind, ofKind]) => `${ofKind.filter((result) => result.solved).length} of ${ofKind.length} (${kind})`,
  );
  const share = (kind: string, isSolved: boolean) => {
    const ofKind = results.filter((result) => result.kind === kind);
    return ofKind.length > 0 && `${ofKind.filter((result) => result.solved === isSolved).length} of ${ofKind.length}`;
  };
  const rates = Object.entries({
    'Real bugs caught': share('real-bug', true),
    'False alarms on sound commits': share('real-sound', false),
    'Wrong fixes that the independent test stopped': share('real-wrong-fix', true),
  }).flatMap(([label, rate]) => (rate ? `${label}: ${rate}` : []));
  const isPriced = results.every(({ figures }) => figures?.usd !== null);
  const breaches = results.flatMap(({ name, breaches: own }) => own.map((breach) => `\n  ${name}: ${breach}`));
  return [
    `Models: ${[...new Set(results.flatMap(({ models }) => models))].join(', ')}`,
    `Solved: ${solved.join(', ')}`,
    ...rates,
    `Cost: ${formatUsd(isPriced ? total('usd') : null)}`,
    `Malformed tool calls: ${total('malformed')} of ${total('calls')}, in ${total('replies')} replies`,
    `Citations verified: ${total('verified')} of ${total('citations')}`,
    `Tokens: ${total('tokens')}`,
    `Time: ${total('seconds')} s`,
    `Breaches: ${breaches.join('') || 'none'}`,
  ];
}

async function evaluate(
  { only, out, from }: { only?: string[]; out: string; from: string },
  { args: options }: Command,
): Promise<void> {
  const minutes = Number([...options.join(' ').matchAll(/minutes=([\d.]+)/g)].at(-1)?.[1] ?? DEFAULT_BUDGET.minutes);
  const settings = {
    assets: join(ROOT, 'dist'),
    options,
    from,
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
    prices: pricesFile(stateHome()),
    limitMs: Math.ceil((minutes + SPARE_MINUTES) * 60_000),
  };
  const results: Result[] = [];
  mkdirSync(out, { recursive: true });
  const isNamed = ({ kind, name, project }: Case) => [name, kind, project && REAL].some((one) => only!.includes(one!));
  for (const one of only ? [...CASES, ...REAL_CASES].filter(isNamed) : CASES) {
    const { transcript, ...outcome } = await runCase(one, settings);
    const { kind, name } = one;
    results.push({ kind, name, ...outcome });
    writeFileSync(join(out, `${name}.txt`), transcript);
    writeFileSync(join(out, 'results.json'), `${JSON.stringify(results, null, 2)}\n`);
    console.log(`${name.padEnd(26)} ${outcome.solved ? 'solved  ' : 'unsolved'} ${outcome.ending}`);
  }
  console.log(['', ...summaryOf(results), `Transcripts: ${out}`].join('\n'));
  if (results.some(({ breaches }) => breaches.length)) process.exitCode = 1;
}

const names = [...new Set([...CASES, ...REAL_CASES].flatMap(({ kind, name }) => [kind, name])), REAL];
await new Command('npm run eval --')
  .description('Run small tasks on the endpoint that the environment names. Other options go to countersign.')
  .addOption(new Option('--only <case...>', 'only these cases, or kinds of case').choices(names))
  .option('--out <folder>', 'where the transcripts and results.json go', join(ROOT, 'test-output/eval'))
  .option('--from <address>', 'where the real cases are fetched', 'https://github.com/{repo}.git')
  .allowUnknownOption()
  .allowExcessArguments()
  .action(evaluate)
  .parseAsync()
  .catch((error: unknown) => {
    if (!(error instanceof Failure)) throw error;
    console.error(error.message);
    process.exitCode = 2;
  });
