import type { DraftFinding, LensReport } from '../../record/draft.ts';
import type { Reproduction } from '../../record/finding.ts';
import type { IndependentTest, WrittenTest } from '../../record/independent-test.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import { alterationText, recordOf, type Trial, tryTest } from '../challenge/reproduction.ts';
import { showsFault } from '../challenge/test-outcome.ts';
import type { ReviewContext } from '../context.ts';
import { objectionTo } from './tester.ts';

/** `incomplete` is set where a kept test gives no answer on the result. */
type Judged = Pick<IndependentTest, 'outcome' | 'summary'> & { incomplete?: true };

/** Runs the independent test on both trees of this round, and records what it shows. */
export async function reviewByTest(written: WrittenTest, reviewContext: ReviewContext): Promise<LensReport> {
  const { ledger, signal } = reviewContext.session;
  const report = { model: written.model, findings: [], inspected: [], gaps: [] };
  signal.throwIfAborted();
  if (!written.test) {
    const independentTest = { outcome: 'none', summary: `None was written. ${written.reason}`, trial: null } as const;
    await ledger.append({ type: 'test-tried', independentTest });
    return report;
  }
  const { path, blob, failsWith } = written.test;
  const test = { path, text: await ledger.blobs.read(blob) };
  const trials: Trial[] = [];
  const attempt = async (side: Trial['side']) => {
    const again = trials.some((one) => one.side === side);
    trials.push(await tryTest(test, side, reviewContext, { again, role: 'reviewer' }));
    return trials.at(-1)!;
  };
  const objection = objectionTo(await attempt('base'), failsWith, reviewContext.change.brief.goal);
  const judged: Judged = objection
    ? { outcome: 'none', summary: `no longer fails on the base as it did. ${objection}` }
    : await onResult(() => attempt('result'));
  const [{ outcome, incomplete }, summary] = [judged, `${displayPath(path)} ${judged.summary}`];
  const trial = await recordOf(test, trials, { holds: outcome === 'disagrees', summary }, reviewContext);
  await ledger.append({ type: 'test-tried', independentTest: { outcome, summary, trial } });
  if (outcome === 'disagrees') return { ...report, findings: [findingOf(written, trial, trials.at(-1)!)] };
  return { ...report, incomplete: incomplete && summary };
}

async function onResult(attempt: () => Promise<Trial>): Promise<Judged> {
  const noAnswer = (why: string) =>
    ({ outcome: 'none', summary: `gave no answer on the result. ${why}`, incomplete: true }) as const;
  const first = await attempt();
  if (first.altered.length > 0) return noAnswer(alterationText(first));
  if (first.outcome === 'absent') return noAnswer(first.run.timedOut ? 'It timed out.' : 'It did not run.');
  const written = 'was written from the goal alone. It fails on the base, and';
  if (first.outcome === 'passed') return { outcome: 'agrees', summary: `${written} passes on the result.` };
  const second = await attempt();
  if (second.outcome !== first.outcome) return noAnswer('It failed once, and not the second time.');
  return { outcome: 'disagrees', summary: `${written} on the result in both of two runs.` };
}

function findingOf({ reason }: WrittenTest, { test, path }: Reproduction, failure: Trial): DraftFinding {
  const titles = failure.run.tests
    ?.filter(({ name }) => failure.failing.includes(name))
    .map((one) => one.titles.at(-1) ?? one.name);
  const isPlain = showsFault(failure);
  return {
    rule: 'logic',
    // A test that breaks before its assertion has more likely guessed a name wrongly.
    severity: isPlain ? 'high' : 'medium',
    title: isPlain ? `An independent test fails: ${nameSome(titles!, 2)}` : 'An independent test breaks on the result',
    detail: `${displayPath(path)} was written from the goal, by a model that never saw the change. Either the change does not do what was asked, or the test expects too much.\n\nWhy it fails on the base, in its author's words: ${reason}`,
    path: null,
    line: null,
    citations: [
      { kind: 'stored', id: failure.log.evidence, ...failure.log.lines },
      { kind: 'stored', id: test },
    ],
    reproduced: true,
  };
}
