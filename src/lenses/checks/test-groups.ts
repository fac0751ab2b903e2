import { groupBy } from '../../base/group-by.ts';
import type { TestComparison } from '../../evidence/compare/compare-tests.ts';
import { isRegression } from '../../evidence/compare/judge.ts';
import { hasPassed } from '../../evidence/observation.ts';
import type { CheckedChange } from '../../evidence/run-checks.ts';
import type { Run } from '../../evidence/run/run.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { count, nameSome } from '../../record/text.ts';
import { type Checked, citationsOf, endOf, placeOf, storedOf } from './pointers.ts';

/** Tests that share an outcome, and most likely a cause. */
interface TestGroup extends Pick<DraftFinding, 'rule' | 'severity' | 'detail'> {
  /** What is said of one test, and of several. */
  title: [one: string, many: string];
  comparisons: TestComparison[];
  runs: (Run | undefined)[];
}

function groupsOf({ runs, comparisons }: Checked, { report }: CheckedChange): TestGroup[] {
  const { result, base, withTests, diffs } = runs;
  const having = (change: TestComparison['change']) => comparisons.filter((story) => story.change === change);
  const lacksProof =
    report.proof === 'passing' && !report.proofIfConfirmed && diffs.some(({ path }) => !isTestPath(path));
  const cause = hasPassed(result)
    ? 'The command still succeeds: look for an early exit, a focused test or a narrower test command.'
    : 'The command fails before it gets that far.';
  const flaky = having('flaky');
  return [
    {
      rule: 'test-vanished',
      severity: 'high',
      title: ['vanished', 'vanished'],
      detail: `Passing on the base, missing on the result, and not removed by the change. ${cause}`,
      comparisons: having('vanished').filter(isRegression),
      runs: [result, ...base],
    },
    {
      rule: 'test-vanished',
      severity: 'medium',
      title: ['failed before, then vanished', 'failed before, then vanished'],
      detail: 'Not removed by the change, and not shown to be fixed.',
      comparisons: having('vanished').filter((story) => story.base === 'failed'),
      runs: [result, ...base],
    },
    // One for each file, as the lens that reads the tests reports them, so that the two fold into one.
    ...[...groupBy(having('newly-skipped'), ({ test }) => test.file).values()].map((skipped): TestGroup => ({
      rule: 'test-skipped',
      severity: 'medium',
      title: ['is newly skipped', 'are newly skipped'],
      detail: 'Run on the base, and skipped on the result.',
      comparisons: skipped,
      runs: [],
    })),
    {
      rule: 'test-flaky',
      severity: 'low',
      title: ['is flaky', 'are flaky'],
      detail: `Both passing and failing on the same code. ${flaky.length === 1 ? flaky[0]!.note : ''}`.trim(),
      comparisons: flaky,
      runs: [],
    },
    {
      rule: 'test-passes-on-base',
      severity: 'low',
      title: ['passes without the change', 'pass without the change'],
      detail: 'A test that passes on the base too does not show that the change does anything.',
      comparisons: comparisons.filter(({ weakness }) => lacksProof && weakness === 'passes-on-base'),
      runs: [withTests],
    },
  ];
}

export async function testsTogether(check: Checked, checked: CheckedChange): Promise<DraftFinding[]> {
  const findings: DraftFinding[] = [];
  for (const { rule, severity, title, detail, comparisons, runs } of groupsOf(check, checked)) {
    if (!comparisons[0]) continue;
    const names = comparisons.map(({ name }) => name);
    const stored = comparisons.slice(0, 3).flatMap(({ change, name }) => storedOf(check, change, name) ?? []);
    findings.push({
      rule,
      severity,
      title: count(comparisons.length, `test ${title[0]}`, `tests ${title[1]}`),
      detail: `${detail}\n\n${nameSome(names, 10)}`,
      ...(await placeOf(comparisons[0].test, check)),
      citations: [...stored.flatMap(citationsOf), ...runs.flatMap((run) => (run ? endOf(run) : []))],
    });
  }
  return findings;
}
