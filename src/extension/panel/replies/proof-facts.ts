import type { Proof } from '../../../record/check.ts';
import type { Tone } from '../../../task/views/task.ts';
import type { SummaryItem } from '../../../task/panel/replies.ts';
import { dotted } from '../../../task/views/text.ts';
import { isRunning, type Task } from '../../../record/task.ts';
import { nameSome } from '../../../record/text.ts';
import { fact, finished, names, raisedBy, titles } from './fact.ts';
import { isStanding, showsGaming } from '../../../record/finding.ts';
import { TESTER } from '../../../record/independent-test.ts';
import { agreementText } from '../../../task/views/proof.ts';

const PROOFS: Record<Proof, [string, Tone]> = {
  proven: ['Proven', 'good'],
  passing: ['Passing, not proven', 'neutral'],
  failing: ['Failing', 'bad'],
  none: ['No proof', 'warning'],
};

/** For a stored change that does not say which of its files are tests. */
const NAMED_AS_TEST = /(^|[/._-])(tests?|specs?)[/._-]|[a-z]Tests?\./;

export function checks(task: Task): SummaryItem {
  const { proof, report } = task;
  const planned = nameSome(
    task.checks.map(({ run }) => run),
    3,
  );
  if (!proof || !report) {
    if (isRunning(task) && planned) return fact('Checks', 'Running', 'neutral', [planned], 'Checks');
    return fact('Checks', task.brief.noChecks ? 'Skipped' : 'None ran', 'warning', ['Nothing is proven.'], 'Checks');
  }
  const [headline, tone] = proofOf(task, proof);
  const ran = report.results.filter(({ status }) => status !== 'skipped').map(({ command }) => command);
  const details = [dotted(report.summary, agreementText(task), nameSome(ran, 3))];
  if (task.bundle)
    return fact('Checks', `${headline}, elsewhere`, tone === 'good' ? 'neutral' : tone, details, 'Checks');
  if (report.partial)
    return fact('Checks', `${headline}, on a partial run`, tone === 'bad' ? tone : 'warning', details, 'Checks');
  return fact('Checks', headline, tone, details, 'Checks');
}

/** The change's own tests can pass because it rewrote one that would have failed, which a person must weigh. */
function proofOf({ findings, report }: Task, proof: Proof): [string, Tone] {
  if (proof !== 'failing' && findings.some((one) => isStanding(one) && one.lenses.includes(TESTER)))
    return ['An independent test fails', 'warning'];
  if (proof !== 'failing' && findings.some(showsGaming)) return ['It may game its tests', 'warning'];
  if (proof === 'passing' && report?.untested) return ['Passing, but untested', 'warning'];
  const undecided = findings.some(({ rule, decided }) => rule === 'original-test-fails' && !decided);
  return undecided && proof !== 'failing' ? ['An original test fails', 'warning'] : PROOFS[proof];
}

export function tests(task: Task): SummaryItem {
  const raised = raisedBy(task, 'test-integrity');
  if (raised.length) return fact('Tests', 'Altered', 'warning', titles(raised), 'Findings');
  const touched = task.files.filter(({ test, path }) => test ?? NAMED_AS_TEST.test(path));
  if (!touched.length) return fact('Tests', 'Untouched', 'neutral', ['No test file changed.'], 'Changes');
  const edited = touched.filter(({ status, deletions }) => status === 'deleted' || status === 'renamed' || deletions);
  if (!edited.length)
    return fact(
      'Tests',
      'Added to',
      finished(task, 'test-integrity') ? 'good' : 'neutral',
      [names(touched)],
      'Changes',
    );
  return fact('Tests', 'Edited', 'neutral', [names(edited)], 'Changes');
}
