import type { Ledger } from '../../ledger/ledger.ts';
import type { TreeId } from '../../record/change.ts';
import type { Evidence } from '../../record/evidence.ts';
import { accountsOf, type Citation, type Finding, RaisedFinding } from '../../record/finding.ts';
import { keepTrees } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';

interface Inheritance {
  /** The change that the findings are about. */
  baseTree: TreeId;
  resultTree: TreeId;
  source: Ledger;
  findings: Finding[];
  /** The source's. Only what the findings cite is copied. */
  evidence: Evidence[];
}

/** Opens a new task with a round that holds another task's findings, so that its own first round must account for them. */
export async function takeOver(workspace: Workspace, ledger: Ledger, inheritance: Inheritance): Promise<void> {
  const { baseTree, resultTree, source, findings } = inheritance;
  const cited = inheritance.evidence.filter(({ id }) => findings.some(({ evidence }) => evidence.includes(id)));
  await keepTrees(workspace, ledger.id, [...new Set([baseTree, resultTree, ...cited.map(({ tree }) => tree)])]);
  await ledger.append({ type: 'taken-over', baseTree, resultTree });
  const ids = new Map<string, string>();
  for (const { id, blob, ...draft } of cited) {
    const copy = await ledger.blobs.put(await source.blobs.read(blob));
    ids.set(id, (await ledger.addEvidence(draft, copy)).id);
  }
  for (const finding of findings) await copyFinding(ledger, finding, ids);
}

/** `ids` gives each piece of evidence its id in the new ledger. */
async function copyFinding(ledger: Ledger, finding: Finding, ids: Map<string, string>): Promise<void> {
  const moved = (citation: Citation) => ({ ...citation, evidence: ids.get(citation.evidence)! });
  const findings = accountsOf(finding).map((one) =>
    RaisedFinding.parse({ ...one, citations: one.citations.map(moved), dismissed: undefined }),
  );
  await ledger.append({ type: 'lens-ended', lens: finding.lens, incomplete: null, inspected: [], gaps: [], findings });
  if (!finding.challenge) return;
  const { citations, reproduction } = finding.challenge;
  const challenge = {
    ...finding.challenge,
    citations: citations.map(moved),
    reproduction: reproduction && {
      ...reproduction,
      test: ids.get(reproduction.test)!,
      runs: reproduction.runs.map((run) => ({ ...run, log: moved(run.log) })),
    },
  };
  await ledger.append({ type: 'challenged', finding: finding.id, challenge });
}
