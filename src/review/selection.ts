import { isHidden } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import { matchingRisks } from '../policy/risks.ts';
import type { Brief } from '../record/brief.ts';
import type { ChangedFile, Omission } from '../record/change.ts';
import type { EventOf, LensChoice } from '../record/event.ts';
import { STATIC_LENSES } from './lenses/static.ts';
import { MODEL_LENSES } from './model/lenses.ts';

const ALWAYS = ['correctness', 'data-flow'];

/** Which lenses review a change, and what it must show. Plain code: no model has a say. */
export function chooseLenses(files: ChangedFile[], brief: Brief, policy: Policy): EventOf<'lenses-chosen'> {
  const risks = matchingRisks(
    policy,
    files.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : [path])),
  );
  const required = new Set(risks.filter(({ builtIn }) => !builtIn).flatMap(({ lenses }) => lenses));
  if (policy.checks.length) required.add('checks');
  const modelFree = ['checks', 'scope', ...STATIC_LENSES.map(({ id }) => id)];
  const ids = new Set([...modelFree, ...ALWAYS, ...risks.flatMap(({ lenses }) => lenses)]);
  const lenses = [...ids].map((id): LensChoice => {
    const usesModel = !modelFree.includes(id);
    return { id, usesModel, required: required.has(id), skipped: whySkipped(id, usesModel, brief) };
  });
  const requireProof = risks.filter((risk) => risk.requireProof).map(({ name }) => name);
  return { type: 'lenses-chosen', lenses, requireProof, exempt: files.flatMap((file) => exemption(file, policy)) };
}

function whySkipped(id: string, usesModel: boolean, { noChecks, noModel }: Brief): string | null {
  if (id === 'checks' && noChecks) return 'You chose to run no checks.';
  if (usesModel && !MODEL_LENSES.has(id)) return 'There is no lens of that name.';
  return usesModel && noModel ? 'This review uses no model.' : null;
}

function exemption({ path, oldPath, binary, additions, deletions }: ChangedFile, policy: Policy): Omission[] {
  if (isHidden(policy, path) || (oldPath && isHidden(policy, oldPath)))
    return [{ path, reason: 'hidden from models by the policy' }];
  if (binary) return [{ path, reason: 'binary' }];
  return additions + deletions ? [] : [{ path, reason: 'no text changed' }];
}
