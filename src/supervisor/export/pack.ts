import { stat } from 'node:fs/promises';
import { userName } from '../../git/checkout.ts';
import type { Entry } from '../../git/raw-diff.ts';
import { sizesOf, treeChanges } from '../../git/tree-objects.ts';
import { maskedKinds, type Redactor } from '../../policy/redact.ts';
import { FileMode } from '../../record/change.ts';
import { Failure } from '../../record/failure.ts';
import { accountsOf, type Citation } from '../../record/finding.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome, shorten } from '../../record/text.ts';
import { requireTrees } from '../../task/actions.ts';
import { decisionTexts } from '../../task/views/task.ts';
import { editableText } from '../../workspace/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { citationsIn } from './bundle-faults.ts';
import { type BundleContent, requireBundleSize, sealBundle, sha256 } from './bundle-file.ts';
import { attestationsOf, type Outgoing, pathsBehind } from './outgoing.ts';
import { redactorFor } from '../rules/secrets.ts';

/** A longer text travels as its cited lines and its end. */
const LONGEST_WHOLE_TEXT = 2e6;
const LINES_AROUND = 100;

export interface PackOptions {
  includeSecrets?: boolean;
  includeHidden?: boolean;
}

/** The latest round of a task, as the text of a bundle. */
export async function packBundle(workspace: Workspace, out: Outgoing, options: PackOptions): Promise<string> {
  const { task } = out;
  requireTrees(task);
  const { baseTree, resultTree } = task;
  if (!baseTree || !resultTree || task.state === 'interrupted' || !(task.files.length || task.audit || task.bundle))
    throw new Failure('refused', 'wrong-state', `Task ${task.id} cannot be bundled: it has no finished change.`);
  const files = await changedFiles(workspace, baseTree, resultTree);
  if (!options.includeHidden) refuseHidden(out, files);
  if (!options.includeSecrets) await refuseSecrets(await redactorFor(workspace, { base: baseTree }), files);

  const isShown = (path: RepoPath) => options.includeHidden || !out.hides(path);
  const findings = task.findings.map((finding) => ({ ...finding, accounts: accountsOf(finding) }));
  const logs = (task.report?.results ?? []).flatMap((one) => one.evidence.map((id) => ({ evidence: id, lines: null })));
  const attached = attestationsOf(task).map(({ id }) => ({ evidence: id, lines: null }));
  const { verdict, reasons, ...trees } = task.bundle ?? task;
  return sealBundle({
    source: {
      task: task.id,
      exportedBy: shorten(await userName(workspace.root), 200),
      exportedAt: new Date().toISOString(),
      verdict: verdict!,
      reasons: [...reasons, ...(task.stale ? ['Its files had changed since the review.'] : [])],
      decisions: decisionTexts(task).slice(-100),
      baseTree: trees.baseTree!,
      resultTree: trees.resultTree!,
    },
    goal: task.brief.goal,
    replay: task.replay,
    sandboxed: task.sandbox?.sandboxed ?? false,
    files,
    leftOut: task.leftOut.filter(({ path }) => isShown(path)),
    exempt: task.exempt.filter(({ path }) => isShown(path)),
    report: task.report,
    lenses: task.lenses.map((lens) => ({
      ...lens,
      incomplete: lens.status === 'incomplete' ? (lens.reason ?? '') : null,
      inspected: lens.inspected.filter(isShown),
      gaps: lens.gaps.filter(({ path }) => isShown(path)),
    })),
    findings,
    ...(await citedEvidence(out, [...findings.flatMap(citationsIn), ...logs, ...attached])),
    // A comment on a line or a finding of an earlier round has no place in this one.
    comments: task.comments
      .filter(({ finding }) => !finding || findings.some(({ id }) => id === finding))
      .filter(({ at, round }) => !at || (round === task.round && isShown(at.path))),
  });
}

async function changedFiles({ store }: Workspace, base: string, result: string): Promise<BundleContent['files']> {
  const changes = await treeChanges(store, base, result);
  const sizes = await sizesOf(
    store,
    changes.flatMap(({ before, after }) => [before?.oid ?? [], after?.oid ?? []].flat()),
  );
  requireBundleSize((sizes.reduce((sum, size) => sum + size, 0) * 4) / 3);
  const version = async (entry: Entry | undefined) =>
    entry ? { mode: FileMode.parse(entry.mode), base64: (await store.read(entry.oid)).toString('base64') } : null;
  return Promise.all(
    changes.map(async ({ path, before, after }) => ({
      path,
      before: await version(before),
      after: await version(after),
    })),
  );
}

function refuseHidden(out: Outgoing, files: BundleContent['files']): void {
  const paths = [...files.map(({ path }) => path), ...out.task.findings.flatMap((one) => pathsBehind(out, one))];
  const hidden = [...new Set(paths)].filter(out.hides).map(displayPath);
  if (hidden.length)
    throw new Failure('refused', 'bundle-hidden', `The bundle would hold what the policy hides: ${nameSome(hidden)}.`);
}

/** Whole files travel, so a secret counts wherever it stands in one. All else was masked when it was stored. */
async function refuseSecrets(redactor: Redactor, files: BundleContent['files']): Promise<void> {
  const places: string[] = [];
  for (const { path, before, after } of files) {
    for (const version of [after, before]) {
      const bytes = Buffer.from(version?.base64 ?? '', 'base64');
      // A binary file is searched byte by byte.
      const text = editableText(bytes) ?? bytes.toString('latin1');
      const [lines, masked] = [text.split('\n'), (await redactor.text(text)).split('\n')];
      const line = 1 + lines.findIndex((one, at) => one !== masked[at]);
      if (line === 0) continue;
      places.push(
        `${displayPath(path)}:${line} (${maskedKinds(masked[line - 1]!)[0]}${version === after ? '' : ', before the change'})`,
      );
      break;
    }
  }
  if (places.length)
    throw new Failure('refused', 'bundle-secret', `The bundle would hold a secret: ${nameSome(places)}.`);
}

async function citedEvidence(out: Outgoing, citations: Citation[]): Promise<Pick<BundleContent, 'evidence' | 'texts'>> {
  const { blobs } = out.ledger;
  const ids = new Set(citations.map(({ evidence }) => evidence));
  const evidence = [];
  const texts: Record<string, string> = {};
  let bytes = 0;
  for (const one of out.task.evidence.filter(({ id }) => ids.has(id))) {
    if (!(await blobs.isIntact(one.blob)))
      throw new Failure('refused', 'ledger-damaged', `The text of ${one.id} is missing or altered. Recheck the task.`);
    const isLong = one.kind !== 'code' && (await stat(blobs.pathOf(one.blob))).size > LONGEST_WHOLE_TEXT;
    const spans = citations.flatMap(({ evidence: id, lines }) => (id === one.id && lines) || []);
    const text = isLong ? await thinned(out, one.blob, spans) : await blobs.read(one.blob);
    requireBundleSize((bytes += text.length));
    const labels = [
      isLong && 'only the cited lines and the end',
      one.stale && one.round !== out.task.round && 'stale: from an earlier round',
    ];
    const title = [one.title, ...labels.flatMap((label) => (label ? `(${label})` : []))].join(' ');
    const blob = sha256(text);
    texts[blob] = text;
    // A lens's request does not travel, so what answered it stands alone.
    evidence.push({ ...one, title, blob, ...(one.kind === 'attestation' && { request: null }) });
  }
  return { evidence, texts };
}

/** The other lines are emptied, so that the cited ones keep their numbers. */
async function thinned({ ledger: { blobs } }: Outgoing, blob: string, spans: { start: number; end: number }[]) {
  const { lines: last } = await blobs.index(blob);
  const kept = [...spans, { start: last, end: last }];
  let [text, number] = ['', 0];
  for await (const batch of blobs.batches(blob)) {
    const lines = batch.map((line) => {
      number += 1;
      const near = kept.some(({ start, end }) => number >= start - LINES_AROUND && number <= end + LINES_AROUND);
      return near ? `${shorten(line, 2000)}\n` : '\n';
    });
    text += lines.join('');
  }
  return text;
}
