/** The rules for a file that a model writes for the harness to run: a reproduction, an independent test or a snippet. */
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { toolFailure } from '../../agent/tool.ts';
import { type Run, type RunRequest, runOn } from '../../evidence/run/run.ts';
import { editTree } from '../../git/tree-objects.ts';
import { allowedHosts, judgePath } from '../../policy/judge.ts';
import type { Role } from '../../record/agent.ts';
import { type Side, type TreeId, touchedPaths } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { containsMask } from '../../record/text.ts';
import { frozenTree, keepTrees } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { ReviewContext } from '../context.ts';
import { watchFiles } from './alterations.ts';
import type { TestFile } from './test-outcome.ts';

const LONGEST = 8000;

/** Every finding is challenged at once, and each run takes a copy of the repository. */
const fewAtOnce = pLimit(Math.max(2, Math.floor(availableParallelism() / 2)));

/** Throws, in words for the model, unless the file is new and can be shown whole. */
export async function requireAddable({ path, text }: TestFile, { change, session }: ReviewContext): Promise<void> {
  // The person may add it to the change, so it must be a path that an agent could write at all.
  const { cause, rule } = judgePath(session.policy, 'implementer', 'write', path);
  if (cause === 'hidden' || cause === 'reserved') throw toolFailure(`${path} is refused by ${rule}.`);
  for (const tree of Object.values(change.trees)) {
    const clash = (await tree.files()).find(
      (file) => `${path}/`.startsWith(`${file.path}/`) || file.path.startsWith(`${path}/`),
    );
    if (clash) throw toolFailure(`${clash.path} exists, and you cannot alter it. Choose a new file's name.`);
  }
  if (text.length > LONGEST) throw toolFailure(`The file is over ${LONGEST} characters. Test only the trigger.`);
  if (containsMask(text) || (await session.redactor.text(text)) !== text) {
    throw toolFailure(
      'The file holds what looks like a secret, so the person could not be shown all of it. Use a plain dummy value.',
    );
  }
}

export async function treeWithTest(workspace: Workspace, tree: TreeId, { path, text }: TestFile): Promise<TreeId> {
  const oid = await workspace.store.write('blob', Buffer.from(text));
  return editTree(workspace.store, tree, new Map([[path, { mode: '100644', oid }]]));
}

/** Makes the file evidence, whose tree is the result with the file added. */
export async function storeFile(file: TestFile, { workspace, change, session }: ReviewContext): Promise<string> {
  const { ledger, redactor } = session;
  const tree = await treeWithTest(workspace, change.trees.result.id, file);
  await keepTrees(workspace, ledger.id, [tree]);
  const { path } = file;
  const blob = await ledger.blobs.put(await redactor.text(file.text));
  return (await ledger.addEvidence({ kind: 'reproduction', tree, title: displayPath(path), path }, blob)).id;
}

/** Runs a check on a fresh copy of one side with the file added, and tells which files that altered. */
export async function runWithFile(
  file: TestFile,
  check: Check,
  { side, role, ...form }: { side: Side; role: Role } & Pick<RunRequest, 'files' | 'narrowed' | 'again'>,
  reviewContext: ReviewContext,
): Promise<{ run: Run; altered: RepoPath[] }> {
  const { workspace, change, session } = reviewContext;
  const tree = await treeWithTest(workspace, change.trees[side].id, file);
  const underReview = [file.path, ...touchedPaths(change.diffs)];
  const { watch, altered } = watchFiles(frozenTree(workspace, tree), underReview);
  const context = { ...(await reviewContext.harness()), hosts: allowedHosts(session.policy, role) };
  const where = `on the ${side} with ${displayPath(file.path)}`;
  const request = { ...form, tree, where, asResult: side === 'result', watch };
  return { run: await fewAtOnce(() => runOn(check, request, context)), altered };
}
