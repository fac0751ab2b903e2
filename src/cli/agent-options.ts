import type { Command } from 'commander';
import type { AgentCommand } from '../record/brief.ts';
import { Failure } from '../record/failure.ts';
import { repeatable } from './options.ts';

export interface AgentOptions {
  agentCommand?: string;
  agentEnv?: string[];
  agentHost?: string[];
}

export function withAgentOptions(command: Command): Command {
  return command
    .option('--agent-command <command>', 'a shell command as the implementer; it finds the goal in COUNTERSIGN_GOAL')
    .addOption(repeatable('--agent-env <name>', 'a variable to open to the agent command alone'))
    .addOption(repeatable('--agent-host <host>', 'a host to open to the agent command alone'));
}

export function agentOf({
  agentCommand: command,
  agentEnv: env,
  agentHost: hosts,
}: AgentOptions): AgentCommand | undefined {
  if (command !== undefined) return { command, env: env ?? [], hosts: hosts ?? [] };
  if (env ?? hosts)
    throw new Failure(
      'usage',
      'bad-usage',
      '--agent-env and --agent-host go with --agent-command. Add it, or leave them out.',
    );
  return undefined;
}
