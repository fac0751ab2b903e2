import type { Policy } from '../policy/policy.ts';
import { matchingRisks } from '../policy/risks.ts';
import type { Brief } from '../record/brief.ts';
import type { LensChoice } from '../record/event.ts';
import type { RepoPath } from '../record/path.ts';
import type { ModelLens } from '../review/model/lenses.ts';
import { MAP_LENSES } from './map/map.ts';
import { asAdded } from './map/whole-file.ts';

/** The first owns the files that nobody proposes. */
const SPECIALISTS = ['data-flow', 'runtime', 'auth-crypto'];

/** A lead's lens may be meant for some paths only. */
export function concerns(lens: ModelLens, path: RepoPath): boolean {
  return !lens.custom || lens.trigger([asAdded({ path, mode: '100644', size: 0 }, [])]) !== undefined;
}

/** The risks of the policy that these files are under. */
export function statedRisks(policy: Policy, files: RepoPath[]) {
  return matchingRisks(policy, files).filter(({ builtIn }) => !builtIn);
}

/** The lenses that audit these files. Plain code: no model has a say. */
export function chooseTeam(files: RepoPath[], brief: Brief, policy: Policy, available: ModelLens[]): LensChoice[] {
  const reasons = new Map<string, string>();
  const add = (id: string, why: string) => reasons.has(id) || reasons.set(id, why);
  const asked = brief.lenses.filter((id) => available.some((lens) => lens.id === id));
  for (const id of asked) add(id, 'You asked for it.');
  if (!asked.length) for (const id of SPECIALISTS) add(id, 'Every audit gets it.');
  for (const lens of available.filter((one) => one.custom && files.some((path) => concerns(one, path))))
    add(lens.id, `.countersign/lenses/${lens.id}.md applies to the scope.`);
  const required = new Set<string>();
  for (const { name, lenses } of statedRisks(policy, files)) {
    for (const id of lenses.filter((one) => available.some((lens) => lens.id === one))) {
      add(id, `Part of the scope is under the policy's risk "${name}".`);
      required.add(id);
    }
  }
  const skipped = brief.noModel ? 'This audit uses no model.' : null;
  const why = 'It needs no model, so every audit gets it.';
  return [
    ...MAP_LENSES.map((id) => ({ id, usesModel: false, why, required: false, skipped: null })),
    ...[...reasons].map(([id, reason]) => ({ id, usesModel: true, why: reason, required: required.has(id), skipped })),
  ];
}
