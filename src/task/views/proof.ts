import type { Task } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';

/** The proof, and what it waits for while an original test that now fails holds it down. */
export function proofText({ proof, report, findings, verdict }: Task): string {
  if (proof === 'failing' && verdict === 'clear') return 'failing (known failures only)';
  const doubts = findings.filter(({ rule, decided }) => rule === 'original-test-fails' && !decided).map(({ id }) => id);
  const earned = doubts.length > 0 && report?.proofIfConfirmed;
  return `${proof ?? 'none'}${earned ? ` (${earned} once you confirm or dismiss ${nameSome(doubts)})` : ''}`;
}
