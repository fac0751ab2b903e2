import type { ChangeUnderReview } from '../lens.ts';
import { changedManifests, compareManifests } from './declarations.ts';

/** The names of the direct dependencies that a change adds. Each gets a `dependency-added` finding from the lens. */
export async function addedDependencies(change: Pick<ChangeUnderReview, 'diffs' | 'trees'>): Promise<string[]> {
  const { manifests } = await changedManifests(change);
  const added = compareManifests(manifests).filter(({ status }) => status === 'added');
  return [...new Set(added.map(({ name }) => name))];
}
