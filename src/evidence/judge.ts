import type { CheckResult, TestChange } from '../record/check.ts';
import { count } from '../record/text.ts';
import { notesOn, whyUnusable } from './caveats.ts';
import { compareTests, type OriginalFailure, type Story } from './compare.ts';
import { newDiagnostics } from './new-diagnostics.ts';
import { countTests, type Diagnostic, hasPassed } from './observation.ts';
import { runsOf, type Trials } from './trials.ts';
import { unreachedFiles } from './unreached.ts';
import { hasNamedTests, judgeCommand, wholeBase, type WholeCommand } from './whole-command.ts';

/** A result lists no more tests than this. The rest are counted in a note. */
const MOST_LISTED = 500;
const WORST_FIRST: Story['change'][] = [
  'newly-failing',
  'vanished',
  'flaky',
  'fixed',
  'newly-skipped',
  'removed',
  'already-failing',
  'added',
];

/** What the runs of one check show. */
export interface Judgement {
  trials: Trials;
  result: CheckResult;
  stories: Story[];
  originals: OriginalFailure[];
  /** New in this change. */
  diagnostics: Diagnostic[];
  command: WholeCommand;
  /** Its outcome speaks for tests, by name or by exit status. */
  tested: boolean;
}

export function isRegression({ change, base }: Story): boolean {
  return change === 'newly-failing' || (change === 'vanished' && base === 'passed');
}

export async function judge(trials: Trials): Promise<Judgement> {
  const { check, result, resultAgain } = trials;
  const { stories: unsorted, originals } = await compareTests(trials);
  const stories = unsorted.toSorted((a, b) => WORST_FIRST.indexOf(a.change) - WORST_FIRST.indexOf(b.change));
  const base = wholeBase(trials);
  const diagnostics = base && !result.files ? newDiagnostics(base.diagnostics, result.diagnostics, trials.diffs) : [];

  const testsRegress = stories.some(isRegression);
  const command = judgeCommand(trials, resultAgain && !resultAgain.files && !testsRegress ? resultAgain : result);
  const stillFailing = testsRegress || stories.some(({ change }) => change === 'already-failing');
  const counts = hasNamedTests(trials) ? countTests(result.tests ?? []) : null;

  const notes = [...notesOn(trials, command, stories, diagnostics)];
  if (stories.length > MOST_LISTED) notes.push(`${count(stories.length - MOST_LISTED, 'more test')} not listed.`);
  return {
    trials,
    stories,
    originals,
    diagnostics,
    command,
    tested: counts ? counts.passed + counts.failed > 0 : trials.kind === 'test' && result.exitCode !== null,
    result: {
      id: check.id,
      command: check.run,
      status: hasPassed(result) || (resultAgain && hasPassed(resultAgain) && !stillFailing) ? 'passed' : 'failed',
      regressed: command.regressed || testsRegress,
      unusable: whyUnusable(trials, command, testsRegress ? [] : await unreachedFiles(trials)),
      counts,
      tests: stories.slice(0, MOST_LISTED).map(changeOf),
      notes,
      evidence: runsOf(trials).map((run) => run.evidence),
    },
  };
}

/** The part of a story that is recorded. */
export function changeOf({ name, change, base, result, note }: Story): TestChange {
  return { name, change, base, result, note };
}
