import { Argument, type Command, Option } from 'commander';
import { connectHost, disconnectHost, planConnection } from '../../connect/install/connection.ts';
import { afterConnecting, patchOf } from '../../connect/install/report.ts';
import { Failure } from '../../record/failure.ts';
import { count } from '../../record/text.ts';
import { AgentHost, HOST_TITLES } from '../../record/turn.ts';
import { titleOf } from '../../task/views/task.ts';
import { ASSETS, withApi } from '../host.ts';
import { answer, choose, personIsThere, tell } from '../terminal.ts';

async function connect(root: string, host: AgentHost, { remove = false, dryRun = false }): Promise<void> {
  const planned = await planConnection(root, host, remove);
  const [name, patch] = [HOST_TITLES[host], patchOf(planned)];
  const result = { host, written: !dryRun, files: planned.map(({ file }) => file), patch };
  const unchanged = remove ? `${name} is not connected here.` : `${name} is connected already.`;
  if (dryRun) return answer(result, planned.length > 0 ? `${patch}\nNothing was written.` : unchanged);
  if (planned.length > 0) tell(patch);
  if (planned.length > 0 && personIsThere() && (await choose('Write this?', ['Write it', 'Cancel'])) !== 0)
    throw new Failure('refused', 'cancelled', 'Cancelled. Nothing was written.');
  await (remove ? disconnectHost(root, host) : connectHost(root, host, ASSETS));
  const done = remove
    ? `${name} is no longer connected. Its turns stay, and can still be rolled back.`
    : `${await afterConnecting(host, ASSETS)}\nTo see the turns: countersign list. To undo this: countersign connect ${host} --remove`;
  answer(result, planned.length > 0 ? done : unchanged);
}

export function addConnectCommands(program: Command): void {
  program
    .command('connect')
    .description('have every turn of your own agent checked, and undoable')
    .addArgument(new Argument('<host>', 'the agent').choices(AgentHost.options))
    .option('--remove', 'take the hooks and the MCP server out of its settings')
    .option('--dry-run', 'only show what would be written')
    .action((host: AgentHost, options: { remove?: true; dryRun?: true }) =>
      withApi(({ root }) => connect(root, host, options)),
    );

  program
    .command('end-turn')
    .description('record a turn that you have interrupted, so that it can be rolled back now')
    .action(() =>
      withApi(async (api) => {
        const tasks = await api.endTurns();
        const lines = tasks.map(
          (task) =>
            `${task.id} changed ${count(task.files.length, 'file')}: ${titleOf(task)}\nThat includes your own edits since its prompt. To undo it: countersign rollback ${task.id}`,
        );
        answer(tasks, lines.join('\n') || 'No unfinished turn has changed anything.');
      }),
    );

  // It is here for the help alone: `cli.js` runs it without loading the other commands.
  program
    .command('hook')
    .description("what a connected agent's host calls: it reads and prints JSON, and always exits with 0")
    .addArgument(new Argument('<event>').choices(['start', 'stop']))
    .addOption(new Option('--host <name>', 'the agent').choices(AgentHost.options));

  program
    .command('mcp [folder]')
    .description('serve tools on stdio with which an agent can start a check and read its findings')
    .action(async (folder: string | undefined) =>
      (await import('../../connect/mcp.ts')).serveMcp(folder ?? process.cwd()),
    );
}
