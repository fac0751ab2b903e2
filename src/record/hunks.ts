import * as z from 'zod';
import type { ChangedFile, Hunk } from './change.ts';
import { count } from './text.ts';

/** A one-line change to code that ran, which no test noticed. */
export const Survivor = z.object({ line: z.int(), before: z.string(), after: z.string(), evidence: z.string() });
export type Survivor = z.infer<typeof Survivor>;

/** What the tests show of one hunk that is not itself a test. */
export const HunkEvidence = z.object({
  id: z.string(),
  /** Where it starts to differ, in the result. */
  line: z.int(),
  /** False for comments, formatting, types and docs. */
  hasBehaviour: z.boolean(),
  /** Undoing or mutating it makes a test fail. Null: not measured, or it has no behaviour. */
  needed: z.boolean().nullable(),
  /** Its lines in the result that no test ran. Null: not measured. */
  unrun: z.array(z.int()).nullable(),
  /** Whether a test ran any of its lines. Null: not measured. */
  ran: z.boolean().nullable(),
  /** How `needed` is known, or why it is not, in a sentence. */
  note: z.string(),
  /** The logs of the runs behind `needed` and `unrun`. */
  evidence: z.array(z.string()),
  survivors: z.array(Survivor),
});
export type HunkEvidence = z.infer<typeof HunkEvidence>;

export type MeasuredFile = Omit<ChangedFile, 'hunks'> & { hunks: (Hunk & Pick<HunkEvidence, 'needed' | 'unrun'>)[] };

export function withEvidence(files: ChangedFile[], evidence: HunkEvidence[] = []): MeasuredFile[] {
  const byId = new Map(evidence.map((one) => [one.id, one]));
  return files.map((file) => ({
    ...file,
    hunks: file.hunks.map((hunk) => {
      const { needed = null, unrun = null } = byId.get(hunk.id) ?? {};
      return { ...hunk, needed, unrun };
    }),
  }));
}

/** "Tests need 3 of 4 hunks; 2 changed lines never ran". Empty if no hunk has behaviour. */
export function hunksSummary(evidence: HunkEvidence[]): string {
  const active = evidence.filter((hunk) => hunk.hasBehaviour);
  const judged = active.filter(({ needed }) => needed !== null);
  const unrun = active.flatMap((hunk) => hunk.unrun ?? []).length;
  const survivors = active.flatMap((hunk) => hunk.survivors).length;
  const parts = [
    judged.length > 0 &&
      `Tests need ${judged.filter(({ needed }) => needed).length} of ${count(judged.length, 'hunk')}`,
    judged.length < active.length &&
      `${count(active.length - judged.length, judged.length > 0 ? 'more hunk' : 'hunk')} not measured`,
    unrun > 0 && `${count(unrun, 'changed line')} never ran`,
    survivors > 0 && `${count(survivors, 'mutant')} survived`,
  ];
  return parts.filter(Boolean).join('; ');
}
