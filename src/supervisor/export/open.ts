import { userName } from '../../git/checkout.ts';
import { editTree, type TreeEdits } from '../../git/tree-objects.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { createRedactor } from '../../policy/redact.ts';
import { Brief } from '../../record/brief.ts';
import { DEFAULT_BUDGET } from '../../record/budget.ts';
import { type Change, changedFileOf, type TreeId } from '../../record/change.ts';
import type { Event } from '../../record/event.ts';
import type { Task } from '../../record/task.ts';
import { diffTrees } from '../../workspace/diff.ts';
import { keepTrees } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RepositoryContext } from '../context.ts';
import { faultsOf } from './bundle-faults.ts';
import { badBundle, type BundleContent, readBundleText, unsealBundle } from './bundle-file.ts';

/**
 * Makes a review of a bundle. It runs nothing, and writes only to the state folder, under names of our own. The events
 * are written here and never taken from the bundle, so it can set no check, agent, model, policy or decision.
 */
export async function openBundle(repo: RepositoryContext, file: string): Promise<Task> {
  const { workspace, tasks } = repo;
  const { content } = unsealBundle(await readBundleText(file));
  for (const fault of faultsOf(content)) throw badBundle(fault);
  const { source, goal, replay, leftOut } = content;
  const baseTree = await treeOf(workspace, content, 'before');
  const resultTree = await treeOf(workspace, content, 'after');
  const files = (await diffTrees(workspace, baseTree, resultTree)).map(changedFileOf);
  const { root } = workspace;
  const brief = Brief.parse({ goal, noModel: content.lenses.every((lens) => !lens.usesModel || lens.skipped) });
  const owner = await userName(root);
  const created = { type: 'created', kind: 'review', root, brief, owner, replay, bundle: source } as const;
  const { ledger, lease } = await tasks.create(created);
  try {
    await keepTrees(workspace, ledger.id, [baseTree, resultTree]);
    await record(ledger, content, { baseTree, resultTree, files, leftOut });
  } finally {
    await lease.release();
  }
  return tasks.read(ledger);
}

/** A tree of the changed files alone. */
async function treeOf({ store }: Workspace, { files }: BundleContent, side: 'before' | 'after'): Promise<TreeId> {
  const edits: TreeEdits = new Map();
  for (const { path, [side]: version } of files) {
    if (version)
      edits.set(path, { mode: version.mode, oid: await store.write('blob', Buffer.from(version.base64, 'base64')) });
  }
  return editTree(store, undefined, edits);
}

async function record(ledger: Ledger, content: BundleContent, change: Change): Promise<void> {
  const { sandboxed, source } = content;
  const { baseTree, resultTree } = change;
  await ledger.append({
    type: 'round-started',
    origin: 'start',
    baseTree,
    leftOut: [],
    checks: [],
    budget: DEFAULT_BUDGET,
    sandbox: { sandboxed, reason: sandboxed ? null : 'The machine that made this bundle used none.' },
    policy: { hash: '', rules: null },
  });
  await ledger.append({ type: 'frozen', change });
  const redactor = createRedactor();
  const blobs = new Map<string, string>();
  for (const one of content.evidence.toSorted((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)))) {
    const blob = blobs.get(one.blob) ?? (await ledger.blobs.put(await redactor.text(content.texts[one.blob]!)));
    blobs.set(one.blob, blob);
    const onBase = one.kind === 'code' ? one.side === 'base' : one.tree === source.baseTree;
    await ledger.append({ type: 'evidence-stored', evidence: { ...one, blob, tree: onBase ? baseTree : resultTree } });
  }
  for (const event of reviewEvents(content)) await ledger.append(event);
  for (const comment of content.comments)
    await ledger.append((task) => ({ type: 'commented', comment: { ...comment, id: `c${task.events}` } }));
  await ledger.append({ type: 'round-ended', problem: null });
}

function* reviewEvents({ report, lenses, exempt, findings }: BundleContent): Generator<Event> {
  if (report) yield { type: 'checked', report };
  yield { type: 'lenses-chosen', lenses, requireProof: [], exempt };
  for (const { id, incomplete, inspected, gaps } of lenses.filter(({ skipped }) => skipped === null))
    yield { type: 'lens-ended', lens: id, incomplete, inspected, gaps, findings: [] };
  // In one event, because a duplicate must follow its first account, whichever lenses raised the two.
  const raised = findings.flatMap(({ accounts }) => accounts);
  yield { type: 'lens-ended', lens: 'the bundle', incomplete: null, inspected: [], gaps: [], findings: raised };
  for (const { accounts, challenge, exchanges, decided } of findings) {
    const finding = accounts[0]!.id;
    if (challenge) yield { type: 'challenged', finding, challenge };
    for (const exchange of exchanges) yield { type: 'lens-answered', finding, exchange };
    if (decided) yield { type: 'finding-decided', finding, decided };
  }
}
