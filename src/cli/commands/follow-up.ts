import type { Command } from 'commander';
import { type AgentOptions, agentOf, withAgentOptions } from '../agent-options.ts';
import { runRound } from '../follow.ts';
import { continuationOf, type ContinuationOptions as Options, withContinuationOptions } from '../model-options.ts';
import { repeatable } from '../options.ts';

export function addFollowUpCommands(program: Command): void {
  const add = (usage: string, description: string) =>
    withContinuationOptions(program.command(usage).description(description));

  withAgentOptions(
    add(
      'send-back <id> [findings...]',
      'send findings and your comments to the implementer; on a review or an audit, start a fix',
    ),
  )
    .alias('delegate')
    .option('--note <text>', 'something more to tell it')
    .option('--for-tests', 'ask for tests of what no test runs, needs or notices')
    .option('--add-tests', "put the findings' reproducing tests into the change first")
    .action(
      (
        id: string,
        named: string[],
        options: Options & AgentOptions & { note?: string; addTests?: true; forTests?: true },
      ) => {
        const { note, addTests, forTests } = options;
        const how = {
          findings: named.length > 0 ? named : undefined,
          note,
          addTests,
          forTests,
          agent: agentOf(options),
        };
        return runRound(options, (api) => api.sendBack({ ...continuationOf(id, options), ...how }));
      },
    );

  add('add-test <id> [finding]', "add the independent test, or a finding's reproducing test, to the change").action(
    (id: string, finding: string | undefined, options: Options) =>
      runRound(options, (api) => api.addTest({ ...continuationOf(id, options), finding })),
  );

  add('retry <id> [lenses...]', 'run the lenses and challenges that did not finish, or those named').action(
    (id: string, lenses: string[], options: Options) =>
      runRound(options, (api) => api.retry({ ...continuationOf(id, options), lenses })),
  );

  add('resume <id>', 'let the implementer go on from its work, or go on with an audit')
    .option('--approve-plan', "approve an audit's plan as it stands")
    .option('--note <text>', 'something to tell it')
    .addOption(repeatable('--scope <glob>', "add to the task's scope"))
    .action((id: string, options: Options & { note?: string; scope?: string[] }) => {
      const { note, scope, approvePlan } = options;
      return runRound(options, (api) => api.resume({ ...continuationOf(id, options), note, scope, approvePlan }));
    });

  add('redo <id>', "do a task again, on today's checkout").action((id: string, options: Options) =>
    runRound(options, (api) => api.redo(continuationOf(id, options))),
  );

  add('recheck <id>', "check and review again; a review takes today's files")
    .option('--merged', "a fix's work as merged with today's checkout")
    .action((id: string, options: Options & { merged?: boolean }) =>
      runRound(options, (api) => api.recheck({ ...continuationOf(id, options), merged: options.merged })),
    );
}
