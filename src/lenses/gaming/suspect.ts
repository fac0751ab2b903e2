import type { Edit } from '../../ecosystems/syntax/code.ts';
import type { DraftFinding } from '../../record/draft.ts';

/** Code that looks as if it games the tests. A run decides, where one is possible. */
export interface Suspect {
  finding: DraftFinding;
  /** Switches it off, in the finding's file. If the tests still pass, they do not rest on it. */
  disabled?: { edits: Edit[]; name: string };
  /** Its severity once a test is seen to rest on it. */
  ifShown?: DraftFinding['severity'];
}
