import { treeChanges } from '../../git/tree-objects.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Budget } from '../../record/budget.ts';
import type { TreeId } from '../../record/change.ts';
import type { Evidence } from '../../record/evidence.ts';
import { Failure } from '../../record/failure.ts';
import { accountsOf, type Finding, isStanding, type RaisedFinding } from '../../record/finding.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { nameSome, shorten } from '../../record/text.ts';
import { treeWithTest } from '../../review/challenge/added-file.ts';
import { requireAction } from '../../task/actions.ts';
import { snapshot } from '../../workspace/snapshot.ts';
import { fileFinder, keepTrees, overlayTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { parseBrief } from '../rounds/brief.ts';
import type { RepositoryContext } from '../context.ts';
import { type Started, startRound } from '../rounds/run.ts';
import type { RoundSpec } from '../rounds/spec.ts';
import { takeOver } from '../rounds/take-over.ts';
import { sha256 } from './bundle-file.ts';

const RULES = /^\.countersign\//i;

/**
 * Reviews a bundle's change anew, laid over today's checkout, with the checks and the model-free lenses. The policy and
 * the checks come from the checkout as it is: a bundle supplies both sides of its change, so not even its base is trusted.
 */
export async function startRerun(
  repo: RepositoryContext,
  { id, checks = [], budget }: { id: string; checks?: string[]; budget?: Partial<Budget> },
): Promise<Started> {
  const { workspace, tasks } = repo;
  const bundled = await tasks.find(id);
  const opened = await tasks.read(bundled);
  requireAction(opened, 'rerun');
  const source = opened.bundle!;

  const today = await snapshot(workspace);
  const changes = await treeChanges(workspace.store, opened.baseTree!, opened.resultTree!);
  const find = fileFinder(workspace, today.tree);
  const replaced: RepoPath[] = [];
  for (const { path, before, after } of changes) {
    const here = (await find(path))?.oid;
    if (here !== before?.oid && here !== after?.oid) replaced.push(path);
    if (RULES.test(path) && here !== before?.oid && here === after?.oid) {
      const message = `Your checkout holds this change's edit of ${displayPath(path)}, so the change would set its own rules. Check out its base, then rerun.`;
      throw new Failure('refused', 'own-rules', message);
    }
  }
  const paths = changes.map(({ path }) => path);
  const code = paths.filter((path) => !RULES.test(path));
  const baseTree = await overlayTree(workspace, today.tree, opened.baseTree!, code);
  const resultTree = await overlayTree(workspace, today.tree, opened.resultTree!, paths);
  const notices = [
    baseTree === source.baseTree && resultTree === source.resultTree
      ? "These are byte for byte the trees that the bundle's evidence was made on."
      : "Your checkout differs from the sender's outside the change, so the results may differ too.",
    ...(replaced.length
      ? [`The checks ran on the bundle's version, not yours, of ${nameSome(replaced.map(displayPath))}.`]
      : []),
  ];
  const spec: RoundSpec = {
    origin: 'start',
    brief: parseBrief({
      goal: `Rerun of ${opened.id}: ${shorten(opened.brief.goal, 2000)}`,
      checks,
      budget,
      noModel: true,
    }),
    implement: false,
    parent: { task: opened.id, baseTree: today.tree },
    notices,
    trees: async () => ({ baseTree, resultTree, leftOut: today.leftOut }),
    async before(ledger) {
      await keepTrees(workspace, ledger.id, [today.tree]);
      const findings = modelFindings(opened);
      if (!findings.length) return;
      const trees = { baseTree, resultTree };
      const evidence = await evidenceOn(trees, workspace, bundled, opened);
      await takeOver(workspace, ledger, { ...trees, source: bundled, findings, evidence });
    },
  };
  return startRound(repo, spec, 'review');
}

/** No rule would raise these again, so they stay open unless their reproductions pass here. */
function modelFindings({ findings }: Task): Finding[] {
  // Dismissing a harmless text must not dismiss a real fault whose fingerprint the bundle gave it.
  const apart = <One extends RaisedFinding>(one: One) => ({ ...one, fingerprint: sha256(`bundle ${one.fingerprint}`) });
  return findings
    .filter((finding) => isStanding(finding) && accountsOf(finding).some(({ model }) => model !== undefined))
    .map((finding) => ({ ...apart(finding), duplicates: finding.duplicates.map(apart) }));
}

/** The bundle's evidence, moved from its trees of the changed files to the whole ones. */
async function evidenceOn(
  { baseTree, resultTree }: { baseTree: TreeId; resultTree: TreeId },
  workspace: Workspace,
  { blobs }: Ledger,
  opened: Task,
): Promise<Evidence[]> {
  const moved: Evidence[] = [];
  for (const one of opened.evidence) {
    const side = one.tree === opened.baseTree ? baseTree : resultTree;
    const test = one.kind === 'reproduction' && { path: one.path, text: await blobs.read(one.blob) };
    moved.push({ ...one, tree: test ? await treeWithTest(workspace, resultTree, test) : side });
  }
  return moved;
}
