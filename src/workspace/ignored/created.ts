import { join } from 'node:path';
import { contentOf, inspector, statOf } from '../../base/files.ts';
import { editTree, treeChanges, type TreeEdits } from '../../git/tree-objects.ts';
import type { TreeId } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import { splitLines } from '../../record/text.ts';
import type { Frozen } from '../pool/freeze.ts';
import { modeOf } from '../storable.ts';
import { frozenTree } from '../trees.ts';
import type { Workspace } from '../workspace.ts';
import { contentsOf, smallText } from './contents.ts';
import { isCode, stemOf } from './generated.ts';
import { refersTo } from './references.ts';
import { saysGenerated } from './secrets.ts';

const MOST_FILES = 200;
const LEFT_BY_AGENT = /^(ignored|made by setup or included from the checkout)$/;
const TOOLS_OWN = /(^|\/)(node_modules|__pycache__|site-packages)(\/|$)/;

/**
 * The frozen work, with the modules that the agent wrote at ignored paths and that its change loads. Left out, they
 * would be missing after an accept, and no lens would read them.
 */
export async function withLoadedModules(
  ws: Workspace,
  dir: string,
  base: TreeId,
  frozen: Frozen,
  hidden: (path: RepoPath) => boolean,
): Promise<Frozen> {
  const created: RepoPath[] = [];
  for (const { path } of frozen.leftOut.filter((one) => LEFT_BY_AGENT.test(one.reason) && !TOOLS_OWN.test(one.path))) {
    const files = (await contentsOf(dir, path))?.files.filter((file) => !statOf(ws.root, file)) ?? [];
    if (files.length <= MOST_FILES) created.push(...files.filter((file) => !hidden(file) && !TOOLS_OWN.test(file)));
  }
  if (created.length === 0) return frozen;

  const [before, after] = [frozenTree(ws, base), frozenTree(ws, frozen.tree)];
  const lines: string[] = [];
  for (const { path } of await treeChanges(ws.store, base, frozen.tree)) {
    const old = new Set(splitLines((await before.readText(path)) ?? ''));
    if (isCode(path)) lines.push(...splitLines((await after.readText(path)) ?? '').filter((line) => !old.has(line)));
  }
  // What is named after a source, or says so itself, was built from it.
  const sources = new Set(
    (await after.files())
      .filter(({ path }) => /\.([cm]?tsx?|proto|coffee)$/.test(path))
      .map(({ path }) => stemOf(path)),
  );
  const isBuilt = (file: RepoPath, text: string) =>
    saysGenerated(text) || (!/(?<!\.d)\.[cm]?tsx?$/.test(file) && sources.has(stemOf(file)));

  const inspect = inspector(dir);
  const taken: TreeEdits = new Map();
  for (let size = -1; size < taken.size;) {
    size = taken.size;
    for (const file of created.filter((one) => !taken.has(one))) {
      const [stats, text] = [inspect(file), smallText(dir, file)];
      if (!stats || text === undefined || isBuilt(file, text) || !lines.some(refersTo(file))) continue;
      taken.set(file, { mode: modeOf(stats), oid: await ws.store.write('blob', await contentOf(dir, file, stats)) });
      lines.push(...splitLines(text));
    }
  }
  const isWhollyTaken = async (path: RepoPath) =>
    (await contentsOf(dir, path))?.files.every((file) => taken.has(file) || statOf(join(ws.root, file), ''));
  const leftOut = [];
  for (const one of frozen.leftOut)
    if (taken.size === 0 || !LEFT_BY_AGENT.test(one.reason) || !(await isWhollyTaken(one.path))) leftOut.push(one);
  return { tree: await editTree(ws.store, frozen.tree, taken), leftOut };
}
