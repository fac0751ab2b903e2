import { homedir } from 'node:os';
import { escapeRegExp } from 'es-toolkit';
import { editTree } from '../../git/tree-objects.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { isHidden } from '../../policy/judge.ts';
import { accountsOf, type Citation, type Finding } from '../../record/finding.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { HIDDEN } from '../../record/change.ts';
import { requireAction } from '../../task/actions.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { RepositoryContext } from '../context.ts';
import { policyFor } from '../rules/policy.ts';
import { citationsIn, pathsIn } from './bundle-faults.ts';

/** A task that is about to leave this machine. */
export interface Outgoing {
  task: Task;
  ledger: Ledger;
  /** Text without the folders of this machine, which name the person and their other work. */
  withoutPaths: (text: string) => string;
  /** Whether the policy hides this path. */
  hides: (path: RepoPath) => boolean;
  evidenceOf: (citation: Pick<Citation, 'evidence'>) => Task['evidence'][number];
}

export async function outgoing({ tasks, workspace }: RepositoryContext, id: string): Promise<Outgoing> {
  const ledger = await tasks.find(id);
  const task = await tasks.read(ledger);
  const withoutPaths = pathHider({ '<state>': workspace.home, '.': workspace.root, '~': homedir() });
  requireAction(task, 'export');
  // Without a base tree of our own, the defaults and the default branch's policy still apply.
  const own = task.cleanedUp || task.bundle ? null : (task.parent ?? task).baseTree;
  const rules = frozenTree(workspace, own ?? (await editTree(workspace.store, undefined, new Map())));
  const policy = await policyFor(workspace, rules);
  const hiddenThen = new Set(task.exempt.filter(({ reason }) => reason === HIDDEN).map(({ path }) => path));
  const evidence = new Map(task.evidence.map((one) => [one.id, one]));
  return {
    task,
    ledger,
    withoutPaths,
    hides: (path) => hiddenThen.has(path) || isHidden(policy, path),
    evidenceOf: (citation) => evidence.get(citation.evidence)!,
  };
}

function pathHider(folders: Record<string, string>): Outgoing['withoutPaths'] {
  const longestFirst = Object.entries(folders)
    .filter(([, folder]) => folder.length > 1)
    .toSorted(([, a], [, b]) => b.length - a.length);
  const hide = (text: string, [name, folder]: [string, string]) =>
    text.replace(new RegExp(`(?:file://|(?<![\\w.-]))${escapeRegExp(folder)}(?![\\w-])`, 'g'), name);
  return (text) => longestFirst.reduce(hide, text.replace(/[^\s'"(]*\/pool\/[ac]\d+\/w(?![\w-])/g, '.'));
}

/** The notes and logs that people attached to the latest round. */
export function attestationsOf({ evidence, round }: Task) {
  return evidence.flatMap((one) => (one.kind === 'attestation' && one.round === round ? one : []));
}

/** The paths whose content a finding may give away. */
export function pathsBehind({ evidenceOf }: Outgoing, finding: Finding): RepoPath[] {
  const accounts = accountsOf(finding);
  const cited = citationsIn({ ...finding, accounts }).flatMap((citation) => pathsIn(evidenceOf(citation)));
  return [...accounts.flatMap(({ path }) => path ?? []), ...cited];
}

/** For a summary: a finding on a hidden file keeps its place and its weight, and loses all that may quote the file. */
export function discreetFindings(out: Outgoing, findings = out.task.findings): Finding[] {
  return findings.map((finding) => {
    if (!pathsBehind(out, finding).some(out.hides)) return { ...finding, detail: out.withoutPaths(finding.detail) };
    const words = {
      title: `A finding of the ${finding.lens} lens${finding.rule ? ` (${finding.rule})` : ''}`,
      detail: `It concerns a file that the policy hides. See task ${out.task.id} on the machine that ran it.`,
    };
    return { ...finding, ...words, citations: [], unverified: [], duplicates: [], challenge: null, exchanges: [] };
  });
}
