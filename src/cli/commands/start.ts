import type { Command } from 'commander';
import { SAMPLE_BRIEF } from '../../api/machine.ts';
import { type AgentOptions, agentOf, withAgentOptions } from '../agent-options.ts';
import { runRound } from '../follow.ts';
import { withApi } from '../host.ts';
import { modelChoicesOf, type ModelOptions, withModelOptions } from '../model-options.ts';
import { repeatable, type RoundOptions, withRoundOptions } from '../options.ts';
import { reviewEstimateText } from '../render/review.ts';
import { answer } from '../terminal.ts';

export interface BriefOptions extends RoundOptions, ModelOptions {
  scope?: string[];
  protect?: string[];
  securityQuestion?: string;
  lens?: string[];
  independentTest?: boolean;
  check?: string[];
  /** False for `--no-checks`. */
  checks: boolean;
}

interface RunOptions extends BriefOptions, AgentOptions {
  replay?: boolean;
}

function withBriefOptions(command: Command): Command {
  command
    .addOption(repeatable('--scope <glob>', 'what may change, by gitignore rules from the repository root'))
    .addOption(repeatable('--protect <glob>', 'what must not change'))
    .option('--independent-test', 'have a model that never sees the change test the goal (default for a fix)')
    .option('--no-independent-test', 'go without that test');
  return withReviewOptions(command);
}

export function withReviewOptions(command: Command): Command {
  command
    .option('--security-question <text>', 'a question for the reviewers to keep in mind')
    .addOption(repeatable('--lens <id>', 'a model lens to run in place of the chosen ones'))
    .addOption(repeatable('--check <command>', 'a check to run in place of the detected ones').conflicts('checks'))
    .option('--no-checks', 'run no checks');
  return withRoundOptions(withModelOptions(command));
}

export function briefOf(options: BriefOptions) {
  const { scope, protect, securityQuestion, lens, check, checks, budget, independentTest } = options;
  return {
    scope,
    protect,
    securityQuestion,
    lenses: lens,
    checks: check,
    noChecks: !checks,
    ...(independentTest !== undefined && { independentTest }),
    budget,
    ...modelChoicesOf(options),
  };
}

export function addStartCommands(program: Command): void {
  const run = program.command('run').description('delegate a fix, then check and review it');
  withAgentOptions(withBriefOptions(run.argument('[goal]', 'what should be fixed')))
    .option('--replay', 'in the sample project: play scripted model turns, with no key')
    .action((goal: string | undefined, options: RunOptions) => {
      const { replay } = options;
      const brief = { ...briefOf(options), goal: goal ?? (replay ? SAMPLE_BRIEF.goal : ''), agent: agentOf(options) };
      return runRound(options, (api) => api.run({ brief, replay }));
    });

  withBriefOptions(program.command('review').description('check and review an existing change'))
    .option('--base <rev>', 'review from the merge base with this revision (default: HEAD)')
    .option('--head <rev>', 'review up to this revision (default: the working tree, untracked files included)')
    .option('--turn <id>', 'review this turn of a connected agent')
    .option('--conversation <id>', "review all the turns of this turn's conversation")
    .option('--goal <text>', 'what the change is meant to do')
    .option('--estimate', 'only say which model lenses would run, and what they would cost')
    .action(
      (
        options: BriefOptions &
          Partial<Record<'base' | 'head' | 'turn' | 'conversation' | 'goal', string>> & { estimate?: true },
      ) => {
        const { base, head, turn, conversation, goal } = options;
        const brief = { ...briefOf(options), goal };
        if (!options.estimate) return runRound(options, (api) => api.review({ brief, base, head, turn, conversation }));
        return withApi(async (api) => {
          const outlook = await api.estimateReview({ brief, base, head, turn, conversation });
          answer(outlook, reviewEstimateText(outlook));
        }, options);
      },
    );
}
