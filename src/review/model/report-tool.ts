import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { Confidence } from '../../record/finding.ts';
import { LensRequest } from '../../record/follow-up.ts';
import { shorten } from '../../record/text.ts';
import { checkQuotes, MEND_CITATIONS, Quote, sendBackOnce, Step } from './quotes.ts';
import type { Reader } from './reader.ts';

const KINDS = [
  'logic',
  'injection',
  'authorization',
  'crypto',
  'exposure',
  'race',
  'leak',
  'exhaustion',
  'dependency',
  'build',
  'migration',
  'tests',
  'other',
] as const;

const Report = z.object({
  findings: z.array(
    z.object({
      severity: z.enum(['high', 'medium', 'low']),
      confidence: Confidence.default('medium'),
      kind: z.enum(KINDS).catch('other'),
      title: z.string().describe('The fault, in under 12 words.'),
      trigger: z.string().describe('The input or state that sets it off.'),
      effect: z.string().describe('What then goes wrong.'),
      citations: z.array(Quote),
    }),
  ),
  requests: z
    .array(LensRequest)
    .default([])
    .describe(
      'For the person: evidence that you need and no tool can give, or how the diff should be split. Usually none.',
    ),
  notInspected: z
    .array(z.string())
    .describe('Whatever matters to your review and you did not or could not inspect. May be empty.'),
});

/** An audit has no diff to split and no logs, so it takes no requests. */
const AuditReport = Report.omit({ requests: true }).extend({
  findings: z.array(Report.shape.findings.element.extend({ citations: z.array(Step) })),
});

export interface Reported {
  findings: DraftFinding[];
  requests: LensRequest[];
  notInspected: string[];
  /** It opened no file or evidence, and quoted nothing rightly. */
  blind: boolean;
}

/** `onReport` hears of each report, so that findings survive a lens that fails while mending its citations. */
export function reportTool(reader: Reader, onReport: (reported: Reported) => void, { audit = false } = {}): Tool {
  const sendBackCitations = sendBackOnce(MEND_CITATIONS);
  const sendBackBlind = sendBackOnce('This review would not count.');
  return defineTool({
    name: 'report',
    description: 'Give all your findings, which may be none, and end your review.',
    input: audit ? AuditReport : Report,
    summary: () => '',
    async run(report, actor) {
      const findings: DraftFinding[] = [];
      const faults: string[] = [];
      let quoted = false;
      for (const { severity, confidence, kind, title, trigger, effect, citations: quotes } of report.findings) {
        const { drafts, verified, faults: wrong } = await checkQuotes(quotes, reader, actor);
        const at = verified.find((one) => one.at)?.at;
        const claimed = reader.diffs.find(({ path }) => path === quotes[0]?.path)?.path;
        const detail = `Trigger: ${trigger}\nEffect: ${effect}`;
        const place = { path: at?.path ?? claimed ?? null, line: at?.line ?? null };
        findings.push({ rule: kind, severity, confidence, title, detail, ...place, citations: drafts });
        faults.push(...(quotes.length ? wrong : ['it cites nothing']).map((fault) => `"${title}": ${fault}`));
        quoted ||= verified.length > 0;
      }
      const blind = !quoted && !reader.opened.size;
      const asked = 'requests' in report ? (report.requests as LensRequest[]) : [];
      const requests = asked.slice(0, 10).map(({ kind, text }) => ({ kind, text: shorten(text, 1000) }));
      onReport({ findings, requests, notInspected: report.notInspected, blind });
      sendBackCitations(faults);
      sendBackBlind(blind ? ['You have opened nothing. Read the code in its file, then report again.'] : []);
      return { text: 'Reported.', end: { exit: 'finished', message: 'It reported.' } };
    },
  });
}
