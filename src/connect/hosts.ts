/** Where each host reads its hooks and its MCP servers, and in what form. */
import type { HookName } from '../api/hooks.ts';
import type { AgentHost } from '../record/turn.ts';

/** The time that a host is told to allow. */
export const HOOK_SECONDS: Record<HookName, number> = { start: 30, stop: 600 };

export interface Commands {
  hook(name: HookName): string;
  /** With `folder`, a variable of the host that names the project. */
  mcp(folder?: string): { command: string; args: string[] };
}

/** What we put into one file of the project. */
export interface Settings {
  file: string;
  /** By event: what joins its list under `hooks`. */
  hooks?: Record<string, object>;
  /** The key under which servers stand, and ours. */
  server?: [key: string, value: object];
  /** Keys that a file needs, unless it has them. */
  required?: Record<string, unknown>;
}

interface Host {
  settings(commands: Commands): Settings[];
  /** What the person must do before the hooks run. */
  next: string;
}

const handler = (commands: Commands, name: HookName, more = {}) => ({
  type: 'command',
  command: commands.hook(name),
  timeout: HOOK_SECONDS[name],
  ...more,
});

const likeClaude = (commands: Commands) => ({
  UserPromptSubmit: { hooks: [handler(commands, 'start')] },
  Stop: { hooks: [handler(commands, 'stop', { statusMessage: 'Countersign is checking this turn' })] },
});

/** The other ends of a turn in Claude Code. Without them, the person's later edits would be counted in it. */
function withoutStop(commands: Commands) {
  const record = { hooks: [handler(commands, 'stop', { timeout: HOOK_SECONDS.start })] };
  return { StopFailure: record, SessionEnd: record };
}

const WORKSPACE = '${workspaceFolder}';

export const HOSTS: Record<AgentHost, Host> = {
  claude: {
    settings: (commands) => [
      { file: '.claude/settings.json', hooks: { ...likeClaude(commands), ...withoutStop(commands) } },
      { file: '.mcp.json', server: ['mcpServers', commands.mcp()] },
    ],
    next: 'Claude Code runs the hooks once it trusts this folder.',
  },
  codex: {
    settings: (commands) => [
      { file: '.codex/hooks.json', hooks: likeClaude(commands) },
      { file: '.codex/config.toml', server: ['mcp_servers', commands.mcp()] },
    ],
    next: 'Codex skips the hooks until you trust this project and approve both in /hooks.',
  },
  gemini: {
    settings(commands) {
      const inMilliseconds = (name: HookName) => ({
        hooks: [handler(commands, name, { name: `countersign-${name}`, timeout: HOOK_SECONDS[name] * 1000 })],
      });
      const hooks = { BeforeAgent: inMilliseconds('start'), AfterAgent: inMilliseconds('stop') };
      return [{ file: '.gemini/settings.json', hooks, server: ['mcpServers', commands.mcp()] }];
    },
    next: 'Start Gemini CLI again. It runs the hooks once it trusts this folder.',
  },
  cursor: {
    settings(commands) {
      const plain = (name: HookName) => ({ command: commands.hook(name), timeout: HOOK_SECONDS[name] });
      // We keep our own count, for each prompt. Cursor's may be for the whole conversation.
      const hooks = { beforeSubmitPrompt: plain('start'), stop: { ...plain('stop'), loop_limit: null } };
      return [
        { file: '.cursor/hooks.json', hooks, required: { version: 1 } },
        { file: '.cursor/mcp.json', server: ['mcpServers', commands.mcp(WORKSPACE)] },
      ];
    },
    next: 'Cursor runs the hooks once it trusts this folder.',
  },
  copilot: {
    settings: (commands) => [
      {
        file: '.github/hooks/countersign.json',
        hooks: { UserPromptSubmit: handler(commands, 'start'), Stop: handler(commands, 'stop') },
        required: { version: 1 },
      },
      { file: '.vscode/mcp.json', server: ['servers', { type: 'stdio', ...commands.mcp(WORKSPACE) }] },
    ],
    next: 'Start a new chat. Your organisation may have turned hooks off.',
  },
};
