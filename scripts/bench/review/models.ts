import { structuredPatch } from 'diff';
import { z } from 'zod';
import { modelFromEnvironment } from '../../../src/cli/models.ts';
import { costOf, type Model } from '../../../src/models/model.ts';
import { formatUsd, totalTokens } from '../../../src/record/budget.ts';
import { Failure, messageOf } from '../../../src/record/failure.ts';
import { accountsOf, isStanding, isWorse } from '../../../src/record/finding.ts';
import type { ModelChoice } from '../../../src/record/model-choice.ts';
import { inSmallProject } from '../small-project.ts';
import type { Pair } from './pairs.ts';
import { compare, type Reviewer } from './score.ts';

const SINGLE_PROMPT =
  'You review a code change. Report each bug or security flaw that it introduces, and nothing else. ' +
  'Diff lines start with their line number in the new file. Answer by calling `report` once.';
const Report = z.object({
  findings: z.array(z.object({ line: z.int(), severity: z.enum(['high', 'medium', 'low']), text: z.string() })),
});

/** What one reviewer spent, and how many of its reviews broke off. */
class Account {
  tokens = 0;
  usd: number | null = 0;
  broken = 0;

  add(tokens: number, usd: number | null): void {
    this.tokens += tokens;
    this.usd = this.usd === null || usd === null ? null : this.usd + usd;
  }

  /** A review that broke off is no clean review, so it cannot win a pair. */
  brokeOff(cause: string): 'broken' {
    this.broken += 1;
    console.error(`  broke off: ${cause}`);
    return 'broken';
  }

  toString(): string {
    return `${this.tokens} tokens, ${formatUsd(this.usd)}, ${this.broken} reviews broke off`;
  }
}

/** The product's own review. Only model findings count, and not those that the challenger disputes. */
function lensReviewer(choice: ModelChoice, account: Account): Reviewer {
  const brief = { ...choice, noChecks: true, roles: { challenger: choice } };
  return (file, before, after) =>
    inSmallProject({ committed: { [file]: before }, edited: { [file]: after } }, modelFromEnvironment, async (api) => {
      const task = await (await api.review({ brief })).done;
      if (task.problem?.kind === 'usage') throw new Failure('usage', task.problem.code, task.problem.message);
      account.add(task.cost.tokens, task.cost.usd);
      const broken = task.lenses.find(({ usesModel, status }) => usesModel && status !== 'done');
      if (broken) return account.brokeOff(`${broken.id}: ${broken.reason}`);
      return task.findings
        .filter((finding) => isStanding(finding) && finding.challenge?.outcome !== 'disputed')
        .flatMap(accountsOf)
        .filter(({ model, severity }) => model !== undefined && isWorse(severity, 'low'))
        .map(({ line }) => line);
    });
}

function numberedDiff(file: string, before: string, after: string): string {
  const rows = structuredPatch(file, file, before, after).hunks.flatMap(({ newStart, lines }) => {
    let number = newStart;
    return ['@@', ...lines.map((line) => `${/^[-\\]/.test(line) ? '.' : number++} ${line}`)];
  });
  return [file, ...rows].join('\n');
}

/** One request with the diff: no other tools, no verification and no challenger. */
function singlePromptReviewer(model: Model, account: Account): Reviewer {
  const { $schema: _, ...schema } = z.toJSONSchema(Report);
  return async (file, before, after) => {
    try {
      const { message, usage, stop } = await model.respond({
        agent: 'single-prompt',
        system: SINGLE_PROMPT,
        tools: [{ name: 'report', description: 'Give all your findings, which may be none.', schema }],
        messages: [{ role: 'user', results: [], text: numberedDiff(file, before, after) }],
        maxOutputTokens: 16_000,
        signal: AbortSignal.timeout(15 * 60_000),
      });
      account.add(totalTokens(usage), model.price && costOf(usage, model.price));
      const report = stop === 'tools' ? Report.safeParse(message.calls[0]?.input).data : undefined;
      if (!report) return account.brokeOff('the single prompt gave no whole report');
      return report.findings.filter(({ severity }) => severity !== 'low').map(({ line }) => line);
    } catch (error) {
      return account.brokeOff(messageOf(error));
    }
  };
}

/** Scores the model lenses beside a single prompt on the same model, at the endpoint that the environment names. */
export async function scoreModels(pairs: Pair[], choice: ModelChoice): Promise<void> {
  const model = await modelFromEnvironment(choice);
  const [ours, theirs] = [new Account(), new Account()];
  console.log(`\nOn ${model.id} (${model.provider})`);
  await compare(pairs, {
    'Model lenses': lensReviewer({ ...choice, model: model.id }, ours),
    'Single prompt': singlePromptReviewer(model, theirs),
  });
  console.log(`Cost of the model lenses: ${String(ours)}\nCost of the single prompt: ${String(theirs)}`);
}
