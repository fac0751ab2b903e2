import type { AgentEnd } from '../../agent/agent-end.ts';
import { runAgent } from '../../agent/loop.ts';
import type { Model } from '../../models/model.ts';
import type { LensReport } from '../../record/draft.ts';
import type { Failure } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome, shorten } from '../../record/text.ts';
import type { ReviewContext } from '../context.ts';
import { checkTools } from './check-tool.ts';
import { splitDiff } from './diff-passes.ts';
import type { ModelLens } from './lenses.ts';
import citing from './prompts/citing.md';
import reviewer from './prompts/reviewer.md';
import { openReader } from './reader.ts';
import { readingTools } from './reading-tools.ts';
import { type Reported, reportTool } from './report-tool.ts';
import { callersText } from './callers.ts';
import { snippetTools } from './snippet-tool.ts';
import { alreadyRead } from '../already-read.ts';

/** A lead's speciality is text from the repository, so it goes in the first message and not in `system`. */
export function lensPrompt({ id, speciality, custom }: ModelLens, task: string): { system: string; lead: string[] } {
  const own = custom ? "The project's lead wrote it. It opens the first message." : speciality;
  return {
    system: `# Lens: ${id}\n\n${task}\n${citing}\n## Your speciality\n\n${own}`,
    lead: custom ? [`# Your speciality\n${speciality}`] : [],
  };
}

/** Reviews the change in a fresh conversation, or in several if the diff is large. */
export async function runModelLens(
  lens: ModelLens,
  model: Model,
  reviewContext: ReviewContext,
): Promise<LensReport & { failure?: Failure }> {
  const { id } = lens;
  const role = 'reviewer';
  const whole = await openReader(reviewContext, role, id);
  const read = (await alreadyRead(reviewContext)).get(id);
  const due = whole.diffs.filter(({ path }) => !read?.has(path));
  const { passes, gaps } = await splitDiff(due, reviewContext.citations);
  gaps.push(...whole.withheld);

  const { system, lead } = lensPrompt(lens, reviewer);
  const reports: Reported[] = [];
  let broken: Pick<AgentEnd, 'message' | 'failure'> | undefined;
  for (const [index, pass] of passes.entries()) {
    if (!broken) {
      const heading =
        passes.length > 1 ? `# Diff, part ${index + 1} of ${passes.length}. Report on this part only` : '# Diff';
      const reader = { ...whole, opened: new Set<string>() };
      const tools = [
        ...readingTools(reader),
        ...checkTools(reader),
        ...snippetTools(reader),
        reportTool(reader, (reported) => (reports[index] = reported)),
      ];
      const callers = await callersText(
        whole.diffs.filter(({ path }) => pass.paths.has(path)),
        reviewContext,
      );
      const opening = [...lead, whole.context, callers, `${heading}\n${pass.text}`].filter(Boolean).join('\n\n');
      const agent = { id, role, model, system, opening, tools, closingTool: 'report', closesAlone: true } as const;
      const end = await runAgent(agent, reviewContext.session);
      for (const one of reader.opened) whole.opened.add(one);
      if (end.exit !== 'finished') broken = end;
      else if (reports[index]?.blind) broken = { message: 'It reported without reading anything.' };
    }
    if (broken) gaps.push(...[...pass.paths].map((path) => ({ path, reason: 'the lens broke off' })));
  }

  const unread = new Map(gaps.map((gap) => [gap.path, gap]));
  return {
    model: model.id,
    findings: reports.flatMap(({ findings }) => findings),
    inspected: whole.diffs.map(({ path }) => path).filter((path) => !unread.has(path)),
    gaps: [...unread.values()],
    opened: [...whole.opened],
    requests: reports.flatMap(({ requests }) => requests),
    remark: shorten(reports.flatMap(({ notInspected }) => notInspected).join('\n'), 2000) || undefined,
    incomplete:
      broken?.message ??
      (unread.size ? `It did not read all of ${nameSome([...unread.keys()].map(displayPath))}.` : undefined),
    failure: broken?.failure,
  };
}
