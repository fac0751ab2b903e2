import type { TreeId } from '../../../src/record/change.ts';
import type { LensReport } from '../../../src/record/draft.ts';
import { STATIC_LENSES } from '../../../src/lenses/static.ts';
import type { Workspace } from '../../../src/workspace/workspace.ts';
import { storedChange } from '../../../test/fixtures/stored-change.ts';
import { gamingRules } from '../../../test/fixtures/gaming.ts';

/** Diffs two trees and runs every model-free lens on the change, side by side, as a review does. */
export async function runLenses(
  ws: Workspace,
  trees: TreeId[],
  assets: string,
  only?: string[],
): Promise<LensReport[]> {
  const change = await storedChange(ws, trees, assets);
  const lenses = [...STATIC_LENSES, gamingRules].filter(({ id }) => only?.includes(id) ?? true);
  return Promise.all(lenses.map((lens) => lens.review(change)));
}
