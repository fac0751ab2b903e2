import type { Task } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';
import { showsGaming } from '../../record/finding.ts';
import { dotted } from './text.ts';

/** The proof, and what it waits for while a finding holds it down. */
export function proofText({ proof, report, findings, verdict }: Task): string {
  if (proof === 'failing' && verdict === 'clear') return 'failing (known failures only)';
  const gamed = findings.filter(showsGaming).map(({ id }) => id);
  if (gamed.length > 0 && report?.proof === 'proven')
    return `${proof} (not proven while ${nameSome(gamed)} ${gamed.length > 1 ? 'are' : 'is'} open)`;
  const doubts = findings.filter(({ rule, decided }) => rule === 'original-test-fails' && !decided).map(({ id }) => id);
  const earned = doubts.length > 0 && report?.proofIfConfirmed;
  return `${proof ?? 'none'}${earned ? ` (${earned} once you confirm or dismiss ${nameSome(doubts)})` : ''}`;
}

const AGREEMENT = {
  agrees: 'An independent test agrees',
  disagrees: 'An independent test fails',
  none: 'No independent test',
};

export const agreementText = ({ independentTest }: Task) => independentTest && AGREEMENT[independentTest.outcome];

/** What the tests show, in one line. */
export function proofSummary(task: Task): string {
  return dotted(task.report?.summary, agreementText(task));
}
