import type { FileDiff } from '../record/change.ts';
import type { Check } from '../record/check.ts';
import type { FrozenTree } from '../record/tree.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Place } from '../sandbox/place.ts';
import type { Format } from '../ecosystems/reports/format.ts';
import type { BlobId } from '../record/evidence.ts';
import type { RepoPath } from '../record/path.ts';

interface CommandOutput {
  log: BlobId;
  reports: { format: Format; file: string }[];
  cwd: RepoPath;
}

/** Where an implementer works. */
export interface Workbench {
  sandbox: Sandbox;
  place: Place;
  base: FrozenTree;
  /** What the harness will run afterwards. */
  checks: Check[];
  /** What each showed on the base, by its id. */
  baseline: Map<string, string>;
  /** The count and the failures of the tests that a command ran. Undefined if it ran none that can be read. */
  digest(output: CommandOutput): Promise<{ text: string; hasFailures: boolean } | undefined>;
  /** The scratch as it is now. */
  current(): Promise<FrozenTree>;
  diff(tree: FrozenTree): Promise<FileDiff[]>;
}
