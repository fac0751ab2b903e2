import type { FileDiff } from '../record/change.ts';
import type { Check } from '../record/check.ts';
import type { FrozenTree } from '../record/tree.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Place } from '../sandbox/place.ts';

/** Where an implementer works. */
export interface Workbench {
  sandbox: Sandbox;
  place: Place;
  base: FrozenTree;
  /** What the harness will run afterwards. */
  checks: Check[];
  /** The scratch as it is now. */
  current(): Promise<FrozenTree>;
  diff(tree: FrozenTree): Promise<FileDiff[]>;
}
