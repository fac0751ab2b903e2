import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { runAgent } from '../../agent/loop.ts';
import { defineTool } from '../../agent/tool.ts';
import type { Model } from '../../models/model.ts';
import type { Failure } from '../../record/failure.ts';
import { accountsOf, Challenge, type Finding, type Reproduction, Severity } from '../../record/finding.ts';
import { shorten } from '../../record/text.ts';
import type { ReviewContext } from '../context.ts';
import { diffAround, findingText } from '../model/finding-text.ts';
import citing from '../model/prompts/citing.md';
import { type CheckedQuotes, checkQuotes, MEND_CITATIONS, Quote, sendBackOnce } from '../model/quotes.ts';
import { openReader, type Reader } from '../model/reader.ts';
import { readingTools } from '../model/reading-tools.ts';
import prompt from './challenger.md';
import { exampleTests, reproduceTools } from './reproduce-tool.ts';
import { excerpt } from '../../agent/tools/excerpt.ts';
import { TESTER } from '../../record/independent-test.ts';
import { roundOf } from '../../task/rounds.ts';
import { admit } from '../model/check-tool.ts';
import { snippetTools } from '../model/snippet-tool.ts';

/** An audit has no change, and there a fault's age does not count. */
const OF_A_CHANGE =
  'The finding is about a change. Dispute a fault that was there before it, unless the brief asked for that to be fixed. Your test must pass before the change, unless the behaviour is new.\n';
const OF_A_TEST =
  'The finding is that a test fails on the change. Its author had only the brief and the code before the change, so the test may be what is wrong. Uphold the finding if the brief plainly asks for what the failing assertion expects. Dispute it if the test assumes a name, a format or a behaviour that the brief leaves open, and cite that line of the test.\n';

const Conclusion = z.object({
  outcome: Challenge.shape.outcome,
  severity: Severity.exclude(['info']).optional().describe('Only if you uphold it, and it is rated wrongly.'),
  reason: z.string(),
  citations: z.array(Quote),
});

type Concluded = CheckedQuotes & Pick<Challenge, 'outcome' | 'reason'> & { severity?: Severity };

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
  const tested = finding.lens === TESTER ? (roundOf(task, finding.round).independentTest?.trial ?? null) : null;
  let reproduction: Reproduction | null = tested;
  let concluded: Concluded | undefined;

  const sendBack = sendBackOnce(MEND_CITATIONS);
  const report = defineTool({
    name: 'report',
    description: 'Give your outcome, and end.',
    input: Conclusion,
    summary: ({ outcome }) => outcome,
    async run({ citations, ...said }, actor) {
      const { outcome } = said;
      concluded = { ...said, ...(await checkQuotes(citations, reader, actor)) };
      const bare = !citations.length && !isBacked(concluded, reproduction);
      sendBack(bare ? [`"${outcome}" needs at least one citation`] : concluded.faults);
      return { text: 'Reported.', end: { exit: 'finished', message: `It finds ${finding.id} ${outcome}.` } };
    },
  });
  const reproduce = tested
    ? []
    : await reproduceTools(reader, (latest) => {
        if (latest.holds || !reproduction?.holds) reproduction = latest;
      });
  const isOfChange = reviewContext.change.diffs.length > 0;

  // It gets the claim, and not how many lenses made it or how sure they are.
  const account = accountsOf(finding).find((one) => one.model !== undefined && one.severity === finding.severity);
  const claim = account ?? accountsOf(finding).find((one) => one.model !== undefined)!;
  const opening = [
    reader.context,
    reproduce.length > 0 && (await exampleTests(reader, role)),
    await diffAround([claim], task, reader),
    `# The finding\n${findingText(claim, task)}`,
    tested && (await failedTestText(tested, reader)),
  ];
  const end = await runAgent(
    {
      id: `${role}:${finding.id}`,
      role,
      model,
      system: [prompt, ...(tested ? [OF_A_TEST] : isOfChange ? [OF_A_CHANGE] : []), citing].join('\n'),
      opening: opening.filter(Boolean).join('\n\n'),
      tools: [...readingTools(reader), ...(isOfChange ? snippetTools(reader) : []), ...reproduce, report],
      closingTool: 'report',
      closesAlone: true,
    },
    reviewContext.session,
  );

  const finished = end.exit === 'finished';
  const { outcome, reason } = finished ? weigh(concluded!, reproduction) : { ...UNDECIDED, reason: end.message };
  const rated = outcome === 'upheld' && concluded!.severity !== finding.severity ? concluded!.severity : undefined;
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
      ...(rated && { ratings: { lens: finding.severity, challenger: rated } }),
    },
  });
  return end.failure;
}

/** The independent test and its failure, both of which the challenger can then cite. */
async function failedTestText({ test, runs }: Reproduction, reader: Reader): Promise<string> {
  const { log } = runs.find(({ side }) => side === 'result')!;
  const parts = [];
  for (const [title, { evidence: id, lines }] of [
    ['The test', { evidence: test, lines: null }],
    ['Its failure on the result', log],
  ] as const) {
    await admit(id, reader);
    const text = reader.reviewContext.session.ledger.blobs.lines(reader.evidence.at(-1)!.blob);
    parts.push(`# ${title}: evidence ${id}\n${await excerpt(text, lines?.start, lines?.end)}`);
  }
  return stripVTControlCharacters(parts.join('\n\n'));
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
