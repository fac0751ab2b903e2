import type { Command } from 'commander';
import { SAMPLE_BRIEF } from '../../supervisor/sample.ts';
import type { Again } from '../../supervisor/supervisor.ts';
import { type AgentOptions, agentOf, withAgentOptions } from '../agent-options.ts';
import { runRound } from '../follow.ts';
import { withSupervisor } from '../host.ts';
import { modelChoicesOf, type ModelOptions, withModelOptions } from '../model-options.ts';
import { repeatable, type RoundOptions, withRoundOptions } from '../options.ts';
import { outlookText } from '../render/review.ts';
import { answer } from '../terminal.ts';

export interface BriefOptions extends RoundOptions, ModelOptions {
  scope?: string[];
  protect?: string[];
  securityQuestion?: string;
  lens?: string[];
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
    .addOption(repeatable('--protect <glob>', 'what must not change'));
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
  const { scope, protect, securityQuestion, lens, check, checks, budget } = options;
  return {
    scope,
    protect,
    securityQuestion,
    lenses: lens,
    checks: check,
    noChecks: !checks,
    budget,
    ...modelChoicesOf(options),
  };
}

function runAgain(id: string, how: Again, options: RoundOptions): Promise<void> {
  return runRound(options, (supervisor) => supervisor.again(id, { ...how, budget: options.budget }));
}

export function addStartCommands(program: Command): void {
  const run = program.command('run').description('delegate a fix, then check and review it');
  withAgentOptions(withBriefOptions(run.argument('[goal]', 'what should be fixed')))
    .option('--replay', 'in the sample project: play scripted model turns, with no key')
    .action((goal: string | undefined, options: RunOptions) => {
      const { replay } = options;
      const brief = { ...briefOf(options), goal: goal ?? (replay ? SAMPLE_BRIEF.goal : ''), agent: agentOf(options) };
      return runRound(options, (supervisor) => supervisor.run(brief, { replay }));
    });

  withBriefOptions(program.command('review').description('check and review an existing change'))
    .option('--base <rev>', 'review from the merge base with this revision (default: HEAD)')
    .option('--head <rev>', 'review up to this revision (default: the working tree, untracked files included)')
    .option('--goal <text>', 'what the change is meant to do')
    .option('--estimate', 'only say which model lenses would run, and what they would cost')
    .action((options: BriefOptions & { base?: string; head?: string; goal?: string; estimate?: true }) => {
      const { base, head, goal } = options;
      const brief = { ...briefOf(options), goal };
      if (!options.estimate) return runRound(options, (supervisor) => supervisor.review(brief, { base, head }));
      return withSupervisor(async (supervisor) => {
        const outlook = await supervisor.foresee(brief, { base, head });
        answer(outlook, outlookText(outlook));
      }, options);
    });

  withRoundOptions(
    program.command('resume <id>').description('let the implementer go on from its work, or go on with an audit'),
  )
    .option('--approve-plan', "approve an audit's plan as it stands")
    .option('--note <text>', 'something to tell it')
    .addOption(repeatable('--scope <glob>', "add to the task's scope"))
    .action((id: string, options: RoundOptions & { note?: string; scope?: string[] }) =>
      runAgain(id, { origin: 'resume', note: options.note, scope: options.scope }, options),
    );

  withRoundOptions(program.command('redo <id>').description("do a task again, on today's checkout")).action(
    (id: string, options: RoundOptions) => runAgain(id, { origin: 'redo' }, options),
  );

  withRoundOptions(program.command('recheck <id>').description("check and review a task's whole work again"))
    .option('--merged', "as merged with today's checkout")
    .action((id: string, options: RoundOptions & { merged?: boolean }) =>
      runAgain(id, { origin: options.merged ? 'merged' : 'recheck' }, options),
    );
}
