import type { Workspace } from '../../../src/workspace/workspace.ts';
import { storeTree } from '../../../test/fixtures/stored-change.ts';
import type { Baseline } from './baseline.ts';
import { runLenses } from './lenses.ts';
import type { Pair } from './pairs.ts';

const NEAR_LINES = 5;

/** The lines of the medium and high findings on a change of one file. Null for a finding that has no line. */
export type Reviewer = (file: string, before: string, after: string) => Promise<(number | null)[] | 'broken'>;

async function judge(reviewer: Reviewer, { file, texts, lines }: Pair) {
  const flawed = await reviewer(file, texts.fixed, texts.flawed);
  const control = await reviewer(file, texts.flawed, texts.fixed);
  const raised = flawed === 'broken' ? [] : flawed;
  const caught = raised.some((line) => line !== null && lines.some((label) => Math.abs(label - line) <= NEAR_LINES));
  const alarm = control !== 'broken' && control.length > 0;
  return { caught, alarm, won: caught && !alarm && control !== 'broken', findings: raised.length };
}

type Outcome = Awaited<ReturnType<typeof judge>>;

function describe({ caught, alarm, won }: Outcome): string {
  return won ? 'won' : `${caught ? 'caught' : 'missed'}${alarm ? ', control alarm' : ''}`;
}

function total(outcomes: Outcome[]): string {
  const sum = (key: keyof Outcome) => outcomes.reduce((all, outcome) => all + Number(outcome[key]), 0);
  return `won ${sum('won')} of ${outcomes.length}, caught ${sum('caught')}, control alarms ${sum('alarm')}, findings on the flawed versions ${sum('findings')}`;
}

/** Reviews each pair both ways, with the lenses and with the baseline, and prints the outcomes. */
export async function score(pairs: Pair[], ws: Workspace, assets: string, baseline: Baseline): Promise<void> {
  const lenses: Reviewer = async (file, before, after) => {
    const reports = await runLenses(
      ws,
      [await storeTree(ws, { [file]: before }), await storeTree(ws, { [file]: after })],
      assets,
    );
    for (const { path, reason } of reports.flatMap(({ gaps }) => gaps))
      console.log(`  not inspected: ${path}: ${reason}`);
    const findings = reports.flatMap((report) => report.findings);
    return findings.filter(({ severity }) => severity === 'high' || severity === 'medium').map(({ line }) => line);
  };
  await compare(pairs, { Countersign: lenses, 'ESLint baseline': async (_, before, after) => baseline(before, after) });
}

export async function compare(pairs: Pair[], reviewers: Record<string, Reviewer>): Promise<void> {
  const row = (...cells: string[]) =>
    console.log(
      cells
        .map((cell) => cell.padEnd(24))
        .join('')
        .trimEnd(),
    );
  const columns = Object.entries(reviewers).map(([name, reviewer]) => ({ name, reviewer, outcomes: [] as Outcome[] }));
  row('Flaw', 'Kind', ...columns.map(({ name }) => name));
  for (const pair of pairs) {
    for (const { reviewer, outcomes } of columns) outcomes.push(await judge(reviewer, pair));
    row(pair.id, pair.cwe, ...columns.map(({ outcomes }) => describe(outcomes.at(-1)!)));
  }
  console.log(['', ...columns.map(({ name, outcomes }) => `${`${name}:`.padEnd(17)}${total(outcomes)}`)].join('\n'));
}
