import { z } from 'zod';
import type { Actor } from '../../agent/session.ts';
import { defineTool, type Tool, toolFailure } from '../../agent/tool.ts';
import type { Citations } from '../../evidence/citations.ts';
import { judgePath } from '../../policy/judge.ts';
import { Side } from '../../record/change.ts';
import type { DraftCitation, DraftFinding } from '../../record/draft.ts';
import type { Evidence } from '../../record/evidence.ts';

const Quote = z.object({
  path: z.string().optional().describe('A file. Give this or evidence.'),
  side: Side.default('result'),
  evidence: z.string().optional().describe('The id of stored evidence.'),
  start: z.int(),
  end: z.int().optional(),
  quote: z.string().describe('Exact text from those lines.'),
});

const Report = z.object({
  findings: z.array(
    z.object({
      severity: z.enum(['high', 'medium', 'low']),
      title: z.string().describe('The fault, in under 12 words.'),
      trigger: z.string().describe('The input or state that sets it off.'),
      effect: z.string().describe('What then goes wrong.'),
      citations: z.array(Quote),
    }),
  ),
  notInspected: z
    .array(z.string())
    .default([])
    .describe('Anything that matters to your review and that you did not or could not inspect.'),
});

export interface Reported {
  findings: DraftFinding[];
  notInspected: string[];
}

/** `onReport` hears of each report, so that findings survive a lens that fails while mending its citations. */
export function reportTool(citations: Citations, evidence: Evidence[], onReport: (reported: Reported) => void): Tool {
  let sentBack = false;
  return defineTool({
    name: 'report',
    description: 'Give all your findings, which may be none, and end your review.',
    input: Report,
    summary: () => '',
    async run(report, actor) {
      const findings: DraftFinding[] = [];
      const faults: string[] = [];
      for (const { severity, title, trigger, effect, citations: quotes } of report.findings) {
        const detail = `Trigger: ${trigger}\nEffect: ${effect}`;
        const drafts = quotes.map((quote) => toCitation(quote, evidence, actor));
        const outcomes = await Promise.all(drafts.map((draft) => citations.verify(draft)));
        const at = outcomes.filter((outcome) => typeof outcome !== 'string').find((verified) => verified.at)?.at;
        findings.push({ severity, title, detail, path: at?.path ?? null, line: at?.line ?? null, citations: drafts });
        const wrong = quotes.length ? outcomes.filter((outcome) => typeof outcome === 'string') : ['it cites nothing'];
        faults.push(...wrong.map((fault) => `- "${title}": ${fault}`));
      }
      onReport({ findings, notInspected: report.notInspected });
      if (faults.length && !sentBack) {
        sentBack = true;
        throw toolFailure(
          `These citations do not match the stored bytes. Mend or drop them, then report all your findings again.\n${faults.join('\n')}`,
        );
      }
      return { text: 'Reported.', end: { exit: 'finished', message: 'It reported.' } };
    },
  });
}

/** A lens can cite only what it may read, or a citation would confirm guesses at a hidden file. */
function toCitation(given: z.infer<typeof Quote>, evidence: Evidence[], { role, session }: Actor): DraftCitation {
  const { side, start, end = start, quote } = given;
  if (given.evidence) {
    const known = evidence.some(({ id }) => id === given.evidence);
    return known
      ? { kind: 'stored', id: given.evidence, start, end, quote }
      : { kind: 'invalid', reason: `${given.evidence}: there is no such evidence` };
  }
  const path = given.path?.replace(/^\.\//, '');
  if (!path) return { kind: 'invalid', reason: 'a citation names neither a path nor evidence' };
  if (judgePath(session.policy, role, 'read', path).permission === 'deny')
    return { kind: 'invalid', reason: `${path}: the lens may not read it` };
  return { kind: 'code', side, path, start, end, quote };
}
