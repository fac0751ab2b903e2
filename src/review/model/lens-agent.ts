import { briefText } from '../../agent/brief-text.ts';
import { runAgent } from '../../agent/loop.ts';
import type { AgentEnd, Session } from '../../agent/session.ts';
import type { Citations } from '../../evidence/citations.ts';
import type { Model } from '../../models/model.ts';
import { judgePath } from '../../policy/judge.ts';
import type { FileDiff, Omission } from '../../record/change.ts';
import type { CheckReport } from '../../record/check.ts';
import type { LensReport } from '../../record/draft.ts';
import type { Evidence } from '../../record/evidence.ts';
import type { Failure } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { splitDiff } from './diff-passes.ts';
import { MODEL_LENSES } from './lenses.ts';
import reviewer from './prompts/reviewer.md';
import { readingTools } from './reading-tools.ts';
import { type Reported, reportTool } from './report-tool.ts';

const MOST_LISTED = 60;

interface ModelLens {
  id: string;
  model: Model;
  change: ChangeUnderReview;
  exempt: Omission[];
  citations: Citations;
}

/** Reviews the change in a fresh conversation, or in several if the diff is large. */
export async function runModelLens(lens: ModelLens, session: Session): Promise<LensReport & { failure?: Failure }> {
  const { id, model, change, citations } = lens;
  const role = 'reviewer';
  const task = await session.ledger.task();
  // Other kinds of evidence are stored by other lenses, and would give their findings away.
  const evidence = task.evidence.filter(
    ({ round, kind }) => round === task.round && (kind === 'log' || kind === 'test'),
  );
  const readable = ({ path, oldPath }: FileDiff) =>
    [path, oldPath ?? path].every((one) => judgePath(session.policy, role, 'read', one).permission === 'allow');
  const wanted = change.diffs.filter(({ path }) => !lens.exempt.some((one) => one.path === path));
  const { passes, gaps } = await splitDiff(wanted.filter(readable), citations);
  gaps.push(
    ...wanted
      .filter((file) => !readable(file))
      .map(({ path }) => ({ path, reason: 'the policy keeps it from reviewers' })),
  );

  const system = `# Lens: ${id}\n\n${reviewer}\n## Your speciality\n\n${MODEL_LENSES.get(id)}`;
  const context = [
    briefText(change.brief),
    changedFilesText(change.diffs.filter(readable), lens.exempt),
    evidenceText(task.report, evidence),
  ];
  const reports: Reported[] = [];
  let broken: AgentEnd | undefined;
  for (const [index, pass] of passes.entries()) {
    if (!broken) {
      const heading =
        passes.length > 1 ? `# Diff, part ${index + 1} of ${passes.length}. Report on this part only` : '# Diff';
      const tools = [
        ...readingTools(change, evidence, citations),
        reportTool(citations, evidence, (reported) => (reports[index] = reported)),
      ];
      const opening = [...context, `${heading}\n${pass.text}`].join('\n\n');
      const end = await runAgent({ id, role, model, system, opening, tools, closingTool: 'report' }, session);
      if (end.exit !== 'finished') broken = end;
    }
    if (broken) gaps.push(...[...pass.paths].map((path) => ({ path, reason: 'the lens broke off' })));
  }

  const unread = new Map(gaps.map((gap) => [gap.path, gap]));
  const remark = reports.flatMap(({ notInspected }) => notInspected).join('\n');
  return {
    findings: reports.flatMap(({ findings }) => findings),
    inspected: wanted.map(({ path }) => path).filter((path) => !unread.has(path)),
    gaps: [...unread.values()],
    remark: remark ? await session.redactor.text(remark) : undefined,
    incomplete:
      broken?.message ??
      (unread.size ? `It did not read all of ${nameSome([...unread.keys()].map(displayPath))}.` : undefined),
    failure: broken?.failure,
  };
}

function listed(lines: string[]): string[] {
  const more = lines.length > MOST_LISTED ? [`${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `- ${line}`);
}

function changedFilesText(diffs: FileDiff[], exempt: Omission[]): string {
  const lines = diffs.map(({ path, status, oldMode, newMode }) => {
    const mode = oldMode && newMode && oldMode !== newMode ? `, mode ${oldMode} to ${newMode}` : '';
    const reason = exempt.find((one) => one.path === path)?.reason;
    return `${displayPath(path)}: ${status}${mode}${reason ? `, not in the diff (${reason})` : ''}`;
  });
  return ['# Changed files', ...listed(lines)].join('\n');
}

function evidenceText(report: CheckReport | null, evidence: Evidence[]): string {
  if (!report?.results.length) return '# Evidence\nNo check ran.';
  const lines = evidence.map(({ id, kind, title }) => `${id} (${kind}): ${title}`);
  return ['# Evidence', `Proof: ${report.proof}. ${report.summary}`, ...listed(lines)].join('\n');
}
