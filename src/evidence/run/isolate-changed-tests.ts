import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { isRunnableTest } from '../../ecosystems/declarations.ts';
import { importResolver } from '../../ecosystems/syntax/import-resolver.ts';
import { grammarOf } from '../../ecosystems/syntax/language.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { type FileDiff, pathOnSide, type Side } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { Test } from '../observation.ts';
import type { CheckRuns } from './check-runs.ts';
import type { Run } from './run.ts';
import { familyOf } from './targets.ts';

/** Part of a suite. */
export type Subset = { files: RepoPath[] } | { tests: Test[] };

export const sizeOf = (subset: Subset) => ('files' in subset ? subset.files : subset.tests).length;

/** A new test file or fixture leaves the other tests as they were. A new conftest.py or set-up file need not. */
export function isHarmlessAddition({ status, path }: FileDiff): boolean {
  return status === 'added' && (isRunnableTest(path) || !/conftest|setup|__mocks__/i.test(path));
}

/**
 * The changed tests of each side, if running just those shows all that swapping the tests can. That rules out a change
 * to a fixture, to the test command, or to a test file that another one uses.
 */
export async function changedTests(
  { grafts, trees }: Pick<CheckRuns, 'grafts' | 'trees'>,
  whole: Record<Side, Run>,
): Promise<Record<Side, Subset> | undefined> {
  if (grafts.config.length > 0) return undefined;
  const filesIn = (side: Side) => new Set(whole[side].tests?.flatMap(({ file }) => file ?? []));
  const reported = { base: filesIn('base'), result: filesIn('result') };
  const isRun = (path: RepoPath) => reported.base.has(path) || reported.result.has(path);
  const diffs = grafts.tests.filter((diff) => isRun(ownerOf(diff.path)) || !isHarmlessAddition(diff));
  const on = (side: Side) => diffs.flatMap((diff) => pathOnSide(diff, side) ?? []).map(ownerOf);
  const all = [...on('base'), ...on('result')];
  if (all.length === 0 || !all.every(isRun) || (await areUsedByOthers(on('base'), all, trees.result))) return undefined;

  // Go's test files share their helpers with the whole folder.
  const packages = new Set(
    on('base')
      .filter((file) => file.endsWith('.go'))
      .map((file) => posix.dirname(file)),
  );
  const siblings = [...reported.base].filter((file) => file.endsWith('.go') && packages.has(posix.dirname(file)));
  const subset = (side: Side, files: RepoPath[]) => ({
    files: [...new Set(files)].filter((file) => reported[side].has(file)),
  });
  return { base: subset('base', [...on('base'), ...siblings]), result: subset('result', on('result')) };
}

/** The test file that a snapshot of Jest or Vitest belongs to. Any other file is its own. */
function ownerOf(path: RepoPath): RepoPath {
  return path.replace(/__snapshots__\/([^/]+)\.snap$/, '$1');
}

async function areUsedByOthers(files: RepoPath[], changed: RepoPath[], tree: FrozenTree): Promise<boolean> {
  if (files.length === 0) return false;
  const names = files.map((file) => escapeRegExp(posix.parse(file).name));
  const mention = new RegExp(`\\b(?:import|from|require\\w*|extends|mod|use)\\b.{0,200}\\b(?:${names.join('|')})\\b`);
  const families = new Set(files.map(familyOf));
  const paths = (await tree.files()).map(({ path }) => path);
  let importsOf: ReturnType<typeof importResolver> | undefined;
  for (const path of paths) {
    if (!isTestPath(path) || changed.includes(path) || !families.has(familyOf(path))) continue;
    const text = (await tree.readText(path)) ?? '';
    if (!mention.test(text)) continue;
    // A test file often has the name of the module that it tests.
    const grammar = grammarOf(path);
    if (!grammar || grammar.imports.seesFolder) return true;
    importsOf ??= importResolver(paths);
    if (importsOf(path, grammar.language, text).some((imported) => files.includes(imported))) return true;
  }
  return false;
}
