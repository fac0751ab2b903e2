import { posix } from 'node:path';
import { editTree, type TreeEdits } from '../../git/tree-objects.ts';
import { type FileDiff, pathOnSide, type Side, type TreeId } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { fileFinder, overlayTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { RUNNER_CONFIG, testPartOf } from '../../ecosystems/test-parts.ts';

/** The two sides of a change, each with the tests of the other. */
export interface Grafts {
  baseWithTests: TreeId;
  resultWithOriginals: TreeId;
  /** Changed files that are or hold tests, fixtures or snapshots. */
  tests: FileDiff[];
  /** Changed files that say how the tests are run. */
  config: FileDiff[];
}

/** `programs` are those that the check starts: a script among them is part of the test command. */
export async function graftTests(
  ws: Workspace,
  trees: Record<Side, FrozenTree>,
  diffs: FileDiff[],
  programs: string[],
): Promise<Grafts> {
  const [tests, config]: [FileDiff[], FileDiff[]] = [[], []];
  const whole: RepoPath[] = [];
  const edits: Record<Side, { path: RepoPath; bytes: Uint8Array }[]> = { base: [], result: [] };

  for (const diff of diffs) {
    const paths = [...new Set([pathOnSide(diff, 'base'), pathOnSide(diff, 'result')])].filter(
      (path) => path !== undefined,
    );
    const isConfig = paths.some((path) => isRunnerConfig(path, programs));
    if (isConfig || paths.some(isTestPath)) {
      whole.push(...paths.filter((path) => isConfig || isTestPath(path)));
      (isConfig ? config : tests).push(diff);
      continue;
    }
    const part = testPartOf(diff.path);
    if (!part || diff.status !== 'modified') continue;
    const [base, result] = [await trees.base.readText(diff.path), await trees.result.readText(diff.path)];
    if (base === undefined || result === undefined || part.of(base) === part.of(result)) continue;
    edits.base.push({ path: diff.path, bytes: Buffer.from(part.replace(base, result)) });
    edits.result.push({ path: diff.path, bytes: Buffer.from(part.replace(result, base)) });
    (part.holds === 'tests' ? tests : config).push(diff);
  }

  async function graft(onto: Side, from: Side): Promise<TreeId> {
    const overlaid = await overlayTree(ws, trees[onto].id, trees[from].id, whole);
    const find = fileFinder(ws, overlaid);
    const entries: TreeEdits = new Map();
    for (const { path, bytes } of edits[onto]) {
      entries.set(path, { mode: (await find(path))!.mode, oid: await ws.store.write('blob', bytes) });
    }
    return editTree(ws.store, overlaid, entries);
  }
  return {
    baseWithTests: await graft('base', 'result'),
    resultWithOriginals: await graft('result', 'base'),
    tests,
    config,
  };
}

function isRunnerConfig(path: RepoPath, programs: string[]): boolean {
  const name = posix.basename(path);
  if (RUNNER_CONFIG.test(name)) return true;
  if (/^(GNUm|[Mm])akefile$/.test(name)) return programs.includes('make');
  return programs.includes(path) && !isTestPath(path);
}
