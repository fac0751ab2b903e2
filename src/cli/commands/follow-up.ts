import type { Command } from 'commander';
import { type AgentOptions, agentOf, withAgentOptions } from '../agent-options.ts';
import { runRound } from '../follow.ts';
import { type RoundOptions, withRoundOptions } from '../options.ts';

export function addFollowUpCommands(program: Command): void {
  withAgentOptions(
    withRoundOptions(
      program
        .command('send-back <id> [findings...]')
        .alias('delegate')
        .description('send findings and your comments to the implementer; on a review or an audit, start a fix'),
    ),
  )
    .option('--note <text>', 'something more to tell it')
    .option('--add-tests', "put the findings' reproducing tests into the change first")
    .action(
      (id: string, findings: string[], options: RoundOptions & AgentOptions & { note?: string; addTests?: true }) => {
        const { note, addTests, budget } = options;
        const how = { origin: 'send-back', findings, note, addTests, budget, agent: agentOf(options) } as const;
        return runRound(options, (supervisor) => supervisor.again(id, how));
      },
    );

  withRoundOptions(
    program.command('add-test <id> <finding>').description("add a finding's reproducing test to the change"),
  ).action((id: string, finding: string, options: RoundOptions) =>
    runRound(options, (supervisor) => supervisor.again(id, { origin: 'test-added', finding, budget: options.budget })),
  );

  withRoundOptions(
    program
      .command('retry <id> [lenses...]')
      .description('run the lenses and challenges that did not finish, or those named'),
  ).action((id: string, lenses: string[], options: RoundOptions) =>
    runRound(options, (supervisor) => supervisor.retry(id, lenses, options.budget)),
  );
}
