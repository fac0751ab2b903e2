import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { asFailure, Failure } from '../record/failure.ts';
import { addAuditCommands } from './commands/audit.ts';
import { addDecideCommands } from './commands/decide.ts';
import { addFollowUpCommands } from './commands/follow-up.ts';
import { addLocalCommands } from './commands/local.ts';
import { addLogCommands } from './commands/log.ts';
import { addModelCommands } from './commands/models.ts';
import { addPolicyCommands } from './commands/policy.ts';
import { addReadCommands } from './commands/read.ts';
import { addRemarkCommands } from './commands/remarks.ts';
import { addSetUpCommands } from './commands/set-up.ts';
import { addStartCommands } from './commands/start.ts';
import { addSteerCommands } from './commands/steer.ts';
import { addExportCommands } from './commands/export.ts';
import { EXIT } from './exit-status.ts';
import { arrangeHelp } from './help.ts';
import { adviceFor } from './render/advice.ts';
import { answer, tell, wantsJson } from './terminal.ts';
import { addConnectCommands } from './commands/connect.ts';

// A hook's bundle takes the core from this one.
export { finishHook } from '../connect/hook/finish.ts';

function program(): Command {
  const root = new Command('countersign')
    .description('Supervised agent edits: findings beside their evidence, and undo that never loses a byte.')
    .version(version)
    .option('--json', 'print one JSON value on stdout')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  for (const add of [
    addStartCommands,
    addAuditCommands,
    addReadCommands,
    addLogCommands,
    addDecideCommands,
    addFollowUpCommands,
    addRemarkCommands,
    addSteerCommands,
    addExportCommands,
    addLocalCommands,
    addPolicyCommands,
    addModelCommands,
    addConnectCommands,
    addSetUpCommands,
  ])
    add(root);
  arrangeHelp(root);
  return root;
}

let countersign: Command | undefined;

function failureOf(error: unknown): Failure {
  if (!(error instanceof CommanderError)) return asFailure(error, 'Countersign');
  const cause =
    error.code === 'commander.help'
      ? 'no command was given'
      : error.message.replace(/^error: |\.$/g, '').replace('\n', ' ');
  const named = process.argv.slice(2).find((word) => !word.startsWith('-'));
  const known = countersign?.commands.some((command) => command.name() === named);
  return new Failure('usage', 'bad-usage', `Bad usage: ${cause}. See countersign ${known ? `${named} ` : ''}--help.`);
}

function fail(error: unknown): void {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const failure = failureOf(error);
  const message = [failure.message, adviceFor(failure)].filter(Boolean).join('\n');
  // A failure's own fields, such as the paths in conflict, are there for scripts.
  const { name: _name, kind, ...details } = Object.fromEntries(Object.entries(failure));
  if (wantsJson()) answer({ error: { ...details, message } }, '');
  else tell(message);
  process.exitCode = EXIT[kind as Failure['kind']];
}

export function main(): void {
  // `countersign log | head` closes the pipe early, which is no fault.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  process.on('uncaughtException', (error) => {
    fail(error);
    process.exit();
  });
  (countersign = program()).parseAsync().catch(fail);
}
