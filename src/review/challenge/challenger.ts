import * as z from 'zod';
import { runAgent } from '../../agent/loop.ts';
import { defineTool } from '../../agent/tool.ts';
import type { Model } from '../../models/model.ts';
import type { Failure } from '../../record/failure.ts';
import { accountsOf, Challenge, type Finding, type Reproduction } from '../../record/finding.ts';
import { shorten } from '../../record/text.ts';
import type { ReviewContext } from '../context.ts';
import { diffAround, findingText } from '../model/finding-text.ts';
import citing from '../model/prompts/citing.md';
import { type CheckedQuotes, checkQuotes, MEND_CITATIONS, Quote, sendBackOnce } from '../model/quotes.ts';
import { openReader } from '../model/reader.ts';
import { readingTools } from '../model/reading-tools.ts';
import prompt from './challenger.md';
import { exampleTests, reproduceTools } from './reproduce-tool.ts';

/** An audit has no change, and there a fault's age does not count. */
const OF_A_CHANGE =
  'The finding is about a change. Dispute a fault that was there before it, unless the brief asked for that to be fixed. Your test must pass before the change.\n';

const Conclusion = z.object({ outcome: Challenge.shape.outcome, reason: z.string(), citations: z.array(Quote) });

type Concluded = CheckedQuotes & Pick<Challenge, 'outcome' | 'reason'>;

/** Tries to refute one finding, in a conversation of its own, and records how that went. */
export async function challenge(
  finding: Finding,
  model: Model,
  reviewContext: ReviewContext,
): Promise<Failure | undefined> {
  const { ledger, redactor } = reviewContext.session;
  const role = 'challenger';
  const task = await ledger.task();
  const reader = await openReader(reviewContext, role);
  let reproduction: Reproduction | null = null;
  let concluded: Concluded | undefined;

  const sendBack = sendBackOnce(MEND_CITATIONS);
  const report = defineTool({
    name: 'report',
    description: 'Give your outcome, and end.',
    input: Conclusion,
    summary: ({ outcome }) => outcome,
    async run({ outcome, reason, citations }, actor) {
      concluded = { outcome, reason, ...(await checkQuotes(citations, reader, actor)) };
      const bare = !citations.length && !isBacked(concluded, reproduction);
      sendBack(bare ? [`"${outcome}" needs at least one citation`] : concluded.faults);
      return { text: 'Reported.', end: { exit: 'finished', message: `It finds ${finding.id} ${outcome}.` } };
    },
  });
  const reproduce = await reproduceTools(reader, (latest) => {
    if (latest.holds || !reproduction?.holds) reproduction = latest;
  });

  // It gets the claim, and not how many lenses made it or how sure they are.
  const account = accountsOf(finding).find((one) => one.model !== undefined && one.severity === finding.severity);
  const claim = account ?? accountsOf(finding).find((one) => one.model !== undefined)!;
  const opening = [
    reader.context,
    reproduce.length > 0 && (await exampleTests(reader)),
    await diffAround([claim], task, reader),
    `# The finding\n${findingText(claim, task)}`,
  ];
  const end = await runAgent(
    {
      id: `${role}:${finding.id}`,
      role,
      model,
      system: [prompt, ...(reviewContext.change.diffs.length ? [OF_A_CHANGE] : []), citing].join('\n'),
      opening: opening.filter(Boolean).join('\n\n'),
      tools: [...readingTools(reader), ...reproduce, report],
      closingTool: 'report',
      closesAlone: true,
    },
    reviewContext.session,
  );

  const finished = end.exit === 'finished';
  const { outcome, reason } = finished ? weigh(concluded!, reproduction) : { ...UNDECIDED, reason: end.message };
  await ledger.append({
    type: 'challenged',
    finding: finding.id,
    challenge: {
      outcome,
      reason: shorten(await redactor.text(reason), 2000),
      finished,
      model: model.id,
      citations: await Promise.all((concluded?.verified ?? []).map((one) => one.store())),
      reproduction,
    },
  });
  return end.failure;
}

const UNDECIDED = { outcome: 'undecided' } as const;

function isBacked({ outcome, verified, faults }: Concluded, reproduction: Reproduction | null): boolean {
  if (outcome === 'undecided' || (outcome === 'upheld' && reproduction?.holds)) return true;
  return verified.length > 0 && !faults.length;
}

/** The challenger's word counts no more than a lens's: an outcome without evidence decides nothing. */
function weigh(concluded: Concluded, reproduction: Reproduction | null): Pick<Challenge, 'outcome' | 'reason'> {
  if (isBacked(concluded, reproduction)) return concluded;
  return { ...UNDECIDED, reason: `It said "${concluded.outcome}" without citations that hold: ${concluded.reason}` };
}
