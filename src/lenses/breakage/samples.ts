import { isRunnableTest } from '../../ecosystems/declarations.ts';
import { VENDORED } from '../../ecosystems/packages/formats.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { RepoPath } from '../../record/path.ts';

const SAMPLE =
  /(^|\/)_*(fixtures?|templates?|snippets?|samples?|scaffold\w*|blueprints?|corpus)_*\/|\{\{|\b(invalid|malformed|broken)\b/i;

/** A file that is data for something else, and may be broken or unfinished on purpose. */
export function isSample(path: RepoPath): boolean {
  return (
    (isTestPath(path) && !isRunnableTest(path) && !/conftest|setup|helper|util/.test(path)) ||
    SAMPLE.test(path) ||
    VENDORED.test(path)
  );
}

export const isProse = (path: RepoPath) => /\.(md|mdx|rst|adoc|txt|patch|diff)$/i.test(path);
