import { join } from 'node:path';
import * as z from 'zod';
import { readJsonFile, writeJsonFile } from '../ledger/json-file.ts';
import { withLock } from '../ledger/lock.ts';
import { accountsOf, type Finding, FindingDecision, isWorse, RaisedFinding } from '../record/finding.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isRecurrence } from './likeness.ts';

const Dismissal = RaisedFinding.pick({
  lens: true,
  model: true,
  rule: true,
  title: true,
  detail: true,
  severity: true,
  fingerprint: true,
  judgedCode: true,
}).extend({ decided: FindingDecision });
const Dismissals = z.array(Dismissal);

/** An index over the ledgers. Without it, a dismissed finding is merely shown again. */
const fileOf = (workspace: Workspace, fingerprint: string) =>
  join(workspace.folder, 'dismissals', `${fingerprint}.json`);

/** The person's dismissal of this fault in an earlier round or task, unless it is now rated worse or its code has changed. */
export async function earlierDismissal(
  workspace: Workspace,
  finding: Omit<RaisedFinding, 'id'>,
): Promise<FindingDecision | undefined> {
  const known = (await readJsonFile(fileOf(workspace, finding.fingerprint), Dismissals)) ?? [];
  const holds = ({ severity, judgedCode = finding.judgedCode }: z.infer<typeof Dismissal>) =>
    !isWorse(finding.severity, severity) && judgedCode === finding.judgedCode;
  return known.findLast((one) => isRecurrence(one, finding) && holds(one))?.decided;
}

/** Keeps a dismissal for later reviews. Confirming the finding takes it back. */
export async function rememberDecision(workspace: Workspace, task: string, finding: Finding): Promise<void> {
  const { decided, severity, grade } = finding;
  // Waving a guess away says nothing of the same claim with evidence.
  if (!decided || grade === 'unsupported') return;
  for (const account of accountsOf(finding)) {
    const file = fileOf(workspace, account.fingerprint);
    await withLock(file, async () => {
      const others = ((await readJsonFile(file, Dismissals)) ?? []).filter((one) => !isRecurrence(one, account));
      const own = Dismissal.parse({ ...account, severity, decided: { ...decided, carriedFrom: task } });
      await writeJsonFile(file, decided.decision === 'dismissed' ? [...others, own] : others);
    });
  }
}
