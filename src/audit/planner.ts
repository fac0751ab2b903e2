import * as z from 'zod';
import type { AgentEnd } from '../agent/agent-end.ts';
import { runAgent } from '../agent/loop.ts';
import { defineTool } from '../agent/tool.ts';
import type { Model } from '../models/model.ts';
import { matcher } from '../policy/patterns.ts';
import { agentOf, type Proposal, type Work } from '../record/audit.ts';
import type { RepoPath } from '../record/path.ts';
import { shorten } from '../record/text.ts';
import { sendBackOnce } from '../review/model/quotes.ts';
import { openReader } from '../review/model/reader.ts';
import { specialityText } from './auditor.ts';
import type { AuditContext } from './audit-context.ts';
import { outline } from './map/outline.ts';
import prompt from './prompts/planner.md';
import { concerns } from './team.ts';

const MOST_GROUPS = 20;

const Plan = z.object({
  reads: z.array(
    z.object({
      paths: z.array(z.string()).describe('Files or folders as the map spells them, or gitignore-style patterns.'),
      why: z.string(),
    }),
  ),
});

/** A specialist proposes what to read. It has the map and no tool that opens a file: nothing deep runs unapproved. */
export async function propose(
  work: Work,
  unread: RepoPath[],
  model: Model,
  auditContext: AuditContext,
): Promise<AgentEnd> {
  const { reviewContext, map } = auditContext;
  const { ledger, redactor } = reviewContext.session;
  const lens = auditContext.lenses.find(({ id }) => id === work.lens)!;
  const files = unread.filter((path) => concerns(lens, path));
  const sendBack = sendBackOnce('These match no file on the map. Mend or drop them, then give your whole plan again.');
  const reads: Proposal['reads'] = [];
  // A name may hold what a pattern would take for a wildcard, or stand in other folders too.
  const named = (spelled: string) => {
    const exact = files.filter((path) => `${path}/`.startsWith(spelled.replace(/\/?$/, '/')));
    return exact.length ? exact : files.filter(matcher([spelled]));
  };
  const report = defineTool({
    name: 'report',
    description: 'Give your plan, and end.',
    input: Plan,
    summary: () => '',
    async run(plan) {
      const groups = plan.reads.slice(0, MOST_GROUPS);
      sendBack(groups.flatMap(({ paths }) => paths).filter((spelled) => !named(spelled).length));
      for (const { paths: spelled, why } of groups) {
        const paths = [...new Set(spelled.flatMap(named))];
        if (paths.length) reads.push({ paths, why: shorten(await redactor.text(why), 300), from: 'lens' });
      }
      return { text: 'Proposed.', end: { exit: 'finished', message: 'It proposed a plan.' } };
    },
  });

  const role = 'reviewer';
  const { own, lead } = specialityText([lens]);
  const { context } = await openReader(reviewContext, role);
  const opening = [...lead, context, `# Map\n${outline(files.map((path) => map.get(path)!))}`].join('\n\n');
  const system = `# Lens: ${lens.id}\n# Lane: planning\n\n${prompt}\n${own}`;
  const end: AgentEnd = files.length
    ? await runAgent(
        { id: agentOf(work), role, model, system, opening, tools: [report], closingTool: 'report' },
        reviewContext.session,
      )
    : { exit: 'finished', message: 'No file to be read concerns it.' };
  if (end.exit === 'finished')
    await ledger.append({ type: 'proposed', work: work.id, proposal: { lens: lens.id, reads } });
  return end;
}
