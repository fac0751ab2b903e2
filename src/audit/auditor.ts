import type { AgentEnd } from '../agent/agent-end.ts';
import { type Agent, runAgent } from '../agent/loop.ts';
import { repoPathOf } from '../agent/tools/repo-path.ts';
import type { Model } from '../models/model.ts';
import { agentOf, type Lane, type Work } from '../record/audit.ts';
import { shorten } from '../record/text.ts';
import { recordLens } from '../review/findings.ts';
import type { ModelLens } from '../review/model/lenses.ts';
import { openReader } from '../review/model/reader.ts';
import { readingTools } from '../review/model/reading-tools.ts';
import { type Reported, reportTool } from '../review/model/report-tool.ts';
import { auditOf, type AuditContext } from './audit-context.ts';
import { postTool } from './board.ts';
import { explorersAllowance } from './exploring-share.ts';
import { workText } from './openings.ts';
import auditor from './prompts/auditor.md';
import coverage from './prompts/coverage.md';
import exploring from './prompts/exploring.md';
import tracing from './prompts/tracing.md';

const PROMPTS: Record<Lane, string> = { coverage, exploring, tracing };

/** A lead's speciality is text from the repository, so it goes in the first message and not in `system`. */
export function specialityText(lenses: ModelLens[]): { own: string; lead: string[] } {
  const own = lenses.map(
    ({ id, custom, speciality }) =>
      `### ${id}\n\n${custom ? "The project's lead wrote it. It is in the first message.\n" : speciality}`,
  );
  const lead = lenses.filter(({ custom }) => custom).map(({ id, speciality }) => `# Speciality: ${id}\n${speciality}`);
  return { own: own.join('\n'), lead };
}

/** Does one piece of work in a fresh conversation, and records its findings and its end in one event. */
export async function examine(work: Work, lane: Lane, model: Model, auditContext: AuditContext): Promise<AgentEnd> {
  const { reviewContext, map } = auditContext;
  const role = 'reviewer';
  const audit = await auditOf(reviewContext);
  const reader = await openReader(reviewContext, role, work.lens);
  // An owner is handed its files, so it is not blind if it opens no other.
  if (lane === 'coverage') reader.opened.add('its files');
  const specialities = new Set([work.lens, ...work.files.flatMap(({ lenses }) => lenses)]);
  const { own, lead } = specialityText(auditContext.lenses.filter(({ id }) => specialities.has(id)));
  const allowance = lane === 'exploring' ? await explorersAllowance(work, audit, reviewContext.session) : undefined;

  let reported: Reported | undefined;
  const agent: Agent = {
    id: agentOf(work),
    role,
    model,
    system: `# Lens: ${work.lens}\n# Lane: ${lane}\n\n${PROMPTS[lane]}\n${auditor}\n${own}`,
    opening: [
      ...lead,
      reader.context,
      await workText(work, audit, auditContext),
      ...(allowance ? [allowance.text] : []),
    ].join('\n\n'),
    tools: [
      ...readingTools(reader).filter(({ name }) => name !== 'evidence'),
      ...(lane === 'tracing' ? [] : [postTool(reader, map)]),
      reportTool(reader, (latest) => (reported = latest), { audit: true }),
    ],
    closingTool: 'report',
    closesAlone: true,
    news: async () => (reported ? undefined : allowance?.warning()),
  };
  let end = await runAgent(agent, allowance?.session ?? reviewContext.session);
  if (end.exit === 'finished' && reported?.blind)
    end = { exit: 'failed', message: 'It reported without reading anything.' };
  // The rest of the audit can go on when only a share is spent.
  else if (end.exit === 'budget' && allowance?.isSpent())
    end = { exit: 'failed', message: 'It spent its share of the budget before it reported.' };
  if (end.exit !== 'finished' && !reported?.findings.length) return end;

  const read = [...reader.opened]
    .filter((one) => one.startsWith('read '))
    .map((one) => repoPathOf(one.slice('read '.length)));
  const report = {
    work: { id: work.id, lane },
    model: model.id,
    findings: reported?.findings ?? [],
    inspected: [...new Set(read)],
    gaps: [],
    remark: shorten(reported?.notInspected.join('\n') ?? '', 2000) || undefined,
    incomplete: end.exit === 'finished' ? undefined : end.message,
  };
  await recordLens(work.lens, report, reviewContext);
  return end;
}
