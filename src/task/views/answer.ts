/** What the first screen says of a task that waits for a decision: can I take it, why not, and what next. */
import { isStanding } from '../../record/finding.ts';
import { remediesOf, unmarkedFailures } from '../../record/local-setup.ts';
import type { Task } from '../../record/task.ts';
import { count } from '../../record/text.ts';
import { unfinishedLenses } from '../actions.ts';
import { isOnlyUntested } from '../state/verdict.ts';
import { isNewFinding } from './finding.ts';
import { placeText } from './text.ts';

const MOST_NAMED = 3;

export interface Answer {
  headline: string;
  next: string;
  /** What the last round changed about the findings. */
  progress: string | undefined;
}

/** The verdict's reasons, with the blocking findings by name in place of their number. */
export function whyNot({ reasons, findings }: Pick<Task, 'verdict' | 'reasons' | 'findings'>): string[] {
  const high = findings.filter((one) => isStanding(one) && one.severity === 'high');
  // A test that fails is among the reasons already.
  const named = high.filter(
    ({ lens, rule }) => lens !== 'checks' || rule === 'original-test-fails' || reasons.length === 1,
  );
  const titles = named
    .slice(0, MOST_NAMED)
    .map(({ title, path, line }) => `${title}${path === null ? '' : ` (${placeText(path, line)})`}.`);
  const more = named.length > MOST_NAMED ? [`And ${count(named.length - MOST_NAMED, 'more high finding')}.`] : [];
  return reasons.flatMap((reason) =>
    /^\d+ high findings? (is|are) open\.$/.test(reason) ? [...titles, ...more] : reason,
  );
}

function headlineOf({ verdict, kind, stale }: Task): string {
  if (kind === 'audit')
    return { clear: 'No serious fault found', blocked: 'Serious faults found', incomplete: 'Not all was read' }[
      verdict!
    ];
  if (stale) return 'The files have changed since this review';
  if (kind === 'turn')
    return {
      clear: 'This turn broke nothing that the checks see',
      blocked: 'This turn left a fault in your files',
      incomplete: 'Not fully checked',
    }[verdict!];
  const verb = kind === 'fix' ? 'accept' : 'approve';
  return { clear: `Ready to ${verb}`, blocked: `Not ready to ${verb}`, incomplete: 'Not fully checked' }[verdict!];
}

function nextOf(task: Task): string {
  const { kind, verdict, stale, source, actions, implementer } = task;
  const open = task.findings.filter(isStanding).length;
  if (stale) return 'Check it again, to see what is resolved and what is new.';
  if (kind === 'audit')
    return open > 0 ? 'Delegate a fix for each finding, or dismiss it.' : 'See what was read, then close it.';
  if (kind === 'turn')
    return verdict === 'blocked'
      ? 'Have your agent mend it, or roll it back.'
      : 'It is in your files already. Read it, and roll back what you do not want.';
  const take = kind === 'fix' ? 'accept' : 'approve';
  if (verdict === 'clear' && task.findings.some(({ rule, decided }) => rule === 'original-test-fails' && !decided))
    return `It rewrites tests that would now fail. If the new behaviour is wanted, ${take} it.`;
  if (verdict === 'clear') return `Read the ${open > 0 ? count(open, 'finding') : 'change'}, then ${take} it.`;
  if (verdict === 'blocked') {
    const mend =
      kind === 'fix' ? 'Send it back' : source && !source.head ? 'Mend it and check again' : 'Request changes';
    return `${mend}, or dismiss a finding that is wrong.`;
  }
  if (implementer && implementer.exit !== 'finished' && actions.includes('resume')) return 'Let the implementer go on.';
  if (isOnlyUntested(task)) return `Ask for a test, or read the change and ${take} it untested.`;
  if (remediesOf(task).length + unmarkedFailures(task).length > 0)
    return 'Give the tests what they lack, or mark their failures as known.';
  return unfinishedLenses(task).length > 0
    ? 'Retry what did not finish.'
    : `Mend that and check again, or ${take} it with a reason.`;
}

export function progressOf(task: Task): string | undefined {
  if (!task.comparison) return undefined;
  const resolved = task.comparison.fates.filter(({ outcome }) => outcome === 'resolved').length;
  const open = task.findings.filter(isStanding);
  const fresh = open.filter((one) => isNewFinding(one, task)).length;
  if (resolved + open.length === 0) return undefined;
  return `Since round ${task.comparison.round}: ${resolved} resolved, ${open.length - fresh} still open, ${fresh} new.`;
}

export function answerOf(task: Task): Answer | null {
  if (task.state !== 'awaiting-decision' || task.bundle) return null;
  return { headline: headlineOf(task), next: nextOf(task), progress: progressOf(task) };
}

/** In the sample's replay: what has just happened, and what to try next. */
export function guideOf({ replay, state, verdict, decisions }: Task): string | null {
  if (!replay) return null;
  if (state === 'awaiting-decision') {
    return verdict === 'clear'
      ? 'Step 3 of 4. The fault is mended, and the tests show it. Press Accept to write the change to the sample.'
      : 'Step 2 of 4. The agent says that all is well, but a reviewer has reproduced a fault. Read it, then press Send Back.';
  }
  if (state === 'accepted' && decisions.length === 1)
    return 'Step 4 of 4. The change is in your files. Roll Back undoes it, and keeps your own edits.';
  if (decisions.length > 0)
    return 'That is the whole loop. In a repository of your own, Review My Changes needs no key.';
  return 'Step 1 of 4. An agent works on a copy of the code, and then its change is checked. Your files stay as they are.';
}
