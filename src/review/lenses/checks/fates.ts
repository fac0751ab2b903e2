import type { Story } from '../../../evidence/compare.ts';
import { isRegression } from '../../../evidence/judge.ts';
import { hasPassed } from '../../../evidence/observation.ts';
import type { CheckedChange } from '../../../evidence/run-checks.ts';
import type { Run } from '../../../evidence/run.ts';
import { isTestPath } from '../../../ecosystems/test-files.ts';
import type { DraftFinding } from '../../../record/draft.ts';
import { count, nameSome } from '../../../record/text.ts';
import { type Checked, citationsOf, endOf, placeOf, storedOf } from './pointers.ts';

/** Tests that share a fate, and most likely a cause. */
interface Fate extends Pick<DraftFinding, 'rule' | 'severity' | 'title' | 'detail'> {
  stories: Story[];
  runs: (Run | undefined)[];
}

function fatesOf({ trials, stories }: Checked, { report }: CheckedChange): Fate[] {
  const { result, base, withTests, resultAgain, baseAgain, withTestsAgain, diffs } = trials;
  const having = (change: Story['change']) => stories.filter((story) => story.change === change);
  const lacksProof =
    report.proof === 'passing' && !report.proofIfConfirmed && diffs.some(({ path }) => !isTestPath(path));
  const weak = (weakness: Story['weakness']) => stories.filter((story) => lacksProof && story.weakness === weakness);
  const cause = hasPassed(result)
    ? 'The command still succeeds: look for an early exit, a focused test or a narrower test command.'
    : 'The command fails before it gets that far.';
  const alone = resultAgain?.files ? ' That run left out the other test files, which may be the cause.' : '';
  return [
    {
      rule: 'test-vanished',
      severity: 'high',
      title: 'vanished',
      detail: `Passing on the base, missing on the result, and not removed by the change. ${cause}`,
      stories: having('vanished').filter(isRegression),
      runs: [result, ...base],
    },
    {
      rule: 'test-vanished',
      severity: 'medium',
      title: 'failed before, then vanished',
      detail: 'Not removed by the change, and not shown to be fixed.',
      stories: having('vanished').filter((story) => story.base === 'failed'),
      runs: [result, ...base],
    },
    {
      rule: 'test-skipped',
      severity: 'medium',
      title: 'newly skipped',
      detail: 'Run on the base, and skipped on the result.',
      stories: having('newly-skipped'),
      runs: [result],
    },
    {
      rule: 'test-flaky',
      severity: alone ? 'medium' : 'low',
      title: 'flaky',
      detail: `Failed, then passed on a second run of the same code.${alone}`,
      stories: having('flaky'),
      runs: [resultAgain, baseAgain, withTestsAgain],
    },
    {
      rule: 'test-passes-on-base',
      severity: 'low',
      title: 'passing without the change',
      detail: 'A test that passes on the base too does not show that the change does anything.',
      stories: weak('passes-on-base'),
      runs: [withTests],
    },
    {
      rule: 'test-cannot-load',
      severity: 'info',
      title: 'unable to load on the base',
      detail: 'A test that fails on an import or in compilation, before any assertion, does not prove the change.',
      stories: weak('cannot-load'),
      runs: [withTests ?? base[0]],
    },
  ];
}

export async function testsTogether(check: Checked, checked: CheckedChange): Promise<DraftFinding[]> {
  const findings: DraftFinding[] = [];
  for (const { rule, severity, title, detail, stories, runs } of fatesOf(check, checked)) {
    if (!stories[0]) continue;
    const names = stories.map(({ name }) => name);
    const stored = stories.slice(0, 3).flatMap(({ change, name }) => storedOf(check, change, name) ?? []);
    findings.push({
      rule,
      severity,
      title: `${count(stories.length, 'test')} ${title}`,
      detail: `${detail}\n\n${nameSome(names, 10)}`,
      ...(await placeOf(stories[0].test, check)),
      citations: [...stored.flatMap(citationsOf), ...runs.flatMap((run) => (run ? endOf(run) : []))],
    });
  }
  return findings;
}
