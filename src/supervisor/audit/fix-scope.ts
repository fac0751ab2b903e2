import { matcher } from '../../policy/patterns.ts';
import { literalScope } from '../../record/brief.ts';
import type { Task } from '../../record/task.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { Feedback } from '../rounds/feedback.ts';

const TEST_PLACES = ['test/', 'tests/', '__tests__/', 'spec/', '*.test.*', '*.spec.*', 'test_*.py', '*_test.*'];

/**
 * What a fix of an audit's findings may touch: the files that they cite, and their reproductions. Where one has no
 * reproduction, also the places where the project keeps its tests, so that the fix can be proven.
 */
export async function fixScope(
  audit: Task,
  { findings, comments, tests }: Feedback,
  tree: FrozenTree,
): Promise<string[]> {
  const ids = new Set(
    findings
      .flatMap((one) => [one, ...one.duplicates])
      .flatMap(({ citations }) => citations.map(({ evidence }) => evidence)),
  );
  const cited = audit.evidence.flatMap((one) => (ids.has(one.id) && one.kind === 'code' ? one.path : []));
  const paths = [
    ...cited,
    ...findings.flatMap(({ path }) => path ?? []),
    ...comments.flatMap(({ at }) => at?.path ?? []),
  ];
  if (!paths.length) return audit.brief.scope;
  const files = tests.length < findings.length ? (await tree.files()).map(({ path }) => path) : [];
  return [
    ...new Set([...paths, ...tests.map(({ path }) => path)].map(literalScope)),
    ...TEST_PLACES.filter((place) => files.some(matcher([place]))),
  ];
}
