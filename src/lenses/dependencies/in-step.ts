import { registryOf } from '../../ecosystems/packages/formats.ts';
import type { Side } from '../../record/change.ts';
import type { ManifestPair } from './declarations.ts';
import { type LockPair, mustBeLocked, resolveIn } from './locks.ts';
import { type Declared, isLocal } from '../../ecosystems/packages/package.ts';

/** How a lockfile disagrees with a manifest's declarations of one name on one side, as a sentence. */
export async function disagreement(
  lock: LockPair,
  side: Side,
  manifest: ManifestPair,
  sameName: Declared[],
): Promise<string | undefined> {
  const [declared] = sameName;
  if (!declared || !mustBeLocked(declared) || isLocal(declared.source ?? '')) return undefined;
  if (lock.path === manifest.path || sameName.some(({ role }) => role === 'override')) return undefined;
  const resolved = resolveIn(lock, side, manifest, declared);
  const lead = `Manifest and lockfile are out of step: ${lock.path}`;
  if (!resolved) return `${lead} does not pin it at ${declared.spec}.`;
  const { locked, spec = declared.spec } = resolved;
  if (spec !== declared.spec && !sameName.some((other) => other.spec === spec)) {
    return `${lead} was made for ${spec}, not ${declared.spec}.`;
  }
  const { allows } = registryOf(manifest.ecosystem);
  // With several declarations, each may be for another platform.
  if (sameName.length > 1 || locked.own || declared.source || !allows) return undefined;
  return (await allows(declared.spec, locked.version))
    ? undefined
    : `${lead} pins ${locked.version}, which ${declared.spec} does not allow.`;
}
