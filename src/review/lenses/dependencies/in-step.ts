import type { Side } from '../../../record/change.ts';
import type { ManifestPair } from './declarations.ts';
import { type LockPair, mustBeLocked, resolveIn } from './locks.ts';
import { type Declared, type Ecosystem, isLocal } from './package.ts';

/** False only when the range is understood and rules the version out. */
async function allows(ecosystem: Ecosystem, range: string, version: string): Promise<boolean> {
  if (ecosystem === 'pypi' && !/^(\^|~(?!=))/.test(range)) {
    const pep440 = await import('@renovatebot/pep440');
    const specifier = range.replace(/^(?=\d)/, '==');
    if (!pep440.valid(version) || !pep440.validRange(specifier)) return true;
    return pep440.satisfies(version, specifier, { prereleases: true });
  }
  const { default: semver } = await import('semver');
  // Cargo reads a bare version as a caret range. Poetry's caret and tilde are npm's.
  const npmRange = (ecosystem === 'cargo' ? range.replace(/^(?=\d[^*]*$)/, '^') : range).replaceAll(',', ' ');
  const exact = semver.valid(version) ?? semver.coerce(version);
  return !exact || !semver.validRange(npmRange) || semver.satisfies(exact, npmRange, { includePrerelease: true });
}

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
  // With several declarations, each may be for another platform.
  if (sameName.length > 1 || locked.own || declared.source || manifest.ecosystem === 'go') return undefined;
  return (await allows(manifest.ecosystem, declared.spec, locked.version))
    ? undefined
    : `${lead} pins ${locked.version}, which ${declared.spec} does not allow.`;
}
