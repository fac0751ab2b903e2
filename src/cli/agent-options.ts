import { type Command, Option } from 'commander';
import { presetAgent } from '../api/agents.ts';
import { AgentPreset } from '../record/agent.ts';
import { type AgentCommand } from '../record/brief.ts';
import { Failure } from '../record/failure.ts';
import { repeatable } from './options.ts';

export interface AgentOptions {
  agent?: AgentPreset;
  agentAcp?: string;
  agentCommand?: string;
  agentEnv?: string[];
  agentHost?: string[];
}

export function withAgentOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--agent <name>', 'Claude Code, Codex or Gemini CLI as the implementer, with its own login')
        .choices(AgentPreset.options)
        .conflicts(['agentAcp', 'agentCommand']),
    )
    .addOption(
      new Option(
        '--agent-acp <command>',
        'any agent that speaks the Agent Client Protocol as the implementer',
      ).conflicts('agentCommand'),
    )
    .option('--agent-command <command>', 'a shell command as the implementer; it finds the goal in COUNTERSIGN_GOAL')
    .addOption(repeatable('--agent-env <name>', 'a variable to open to the outside agent alone'))
    .addOption(repeatable('--agent-host <host>', 'a host to open to the outside agent alone'));
}

export function agentOf(options: AgentOptions): AgentCommand | undefined {
  const { agent, agentAcp, agentCommand, agentEnv: env = [], agentHost: hosts = [] } = options;
  if (agent) return presetAgent(agent, { env, hosts });
  if (agentAcp !== undefined) return { command: agentAcp, acp: true, env, hosts };
  if (agentCommand !== undefined) return { command: agentCommand, env, hosts };
  if (env.length || hosts.length) {
    const message =
      '--agent-env and --agent-host go with --agent-command, --agent-acp or --agent. Add one, or leave them out.';
    throw new Failure('usage', 'bad-usage', message);
  }
  return undefined;
}
