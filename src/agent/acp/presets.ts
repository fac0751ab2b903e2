import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { endpointMistake } from '../../models/connection.ts';
import type { AgentPreset } from '../../record/agent.ts';
import type { AgentCommand } from '../../record/brief.ts';
import { Failure } from '../../record/failure.ts';

export interface Preset {
  title: string;
  command: string;
  /** The npm package that has the command. */
  package: string;
  hosts: string[];
  /** The variable that moves its settings, where they are below the home folder without it, and its login in them. */
  home: { variable: string; folder: string; login: string };
  /** Variables that log it in where it has no login file. */
  keys: string[];
  /** A key is used even where there is a login file. */
  prefersKey?: boolean;
  /** The variable that sends its requests to a gateway. */
  baseUrl: string;
  howToLogIn: string;
  /** The mode in which it asks before it acts. */
  mode: string;
  /** What it must be told beside its task. */
  advice?: string;
  /** Settings of ours for its private home, given whether it has a login file. */
  setUp(hasLogin: boolean): { env?: Record<string, string>; files?: Record<string, string> };
  /** Its own extensions to a new session, given the dollars that are left, and whether it is to use no tool. */
  session?(limits: { usd: number; isToolless?: boolean }): Record<string, unknown>;
  /** It gives a command only as the title of the call. */
  commandInTitle?: boolean;
}

/** Claude Code stops only after the request that passes its limit, so the rest is kept for that one. */
const CLAUDE_SHARE = 0.9;

export const PRESETS: Record<AgentPreset, Preset> = {
  claude: {
    title: 'Claude Code',
    command: 'claude-agent-acp',
    package: '@agentclientprotocol/claude-agent-acp',
    hosts: ['api.anthropic.com', 'platform.claude.com'],
    home: { variable: 'CLAUDE_CONFIG_DIR', folder: '.claude', login: '.credentials.json' },
    keys: ['CLAUDE_CODE_OAUTH_TOKEN', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'],
    baseUrl: 'ANTHROPIC_BASE_URL',
    howToLogIn: 'Log in with `claude`. On macOS, set CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` gives',
    mode: 'default',
    setUp: () => ({ env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' } }),
    // It reports dollars only when it ends. A repository's settings could approve commands before we are asked.
    session: ({ usd, isToolless }) => ({
      claudeCode: {
        options: {
          maxBudgetUsd: usd * CLAUDE_SHARE,
          settingSources: [],
          ...(isToolless && { tools: [] }),
          settings: { permissions: { ask: ['Bash'] } },
        },
      },
    }),
  },
  codex: {
    title: 'Codex',
    command: 'codex-acp',
    package: '@agentclientprotocol/codex-acp',
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    home: { variable: 'CODEX_HOME', folder: '.codex', login: 'auth.json' },
    keys: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
    baseUrl: 'OPENAI_BASE_URL',
    howToLogIn: 'Log in with `codex login`, or set CODEX_API_KEY',
    mode: 'read-only',
    advice: 'Your own sandbox cannot start inside the one around you, so run every command with escalated permissions.',
    setUp(hasLogin) {
      const gateway = !hasLogin && process.env.OPENAI_BASE_URL;
      // It would fetch its plugins from hosts that are not its vendor's.
      const config = `${gateway ? `openai_base_url = ${JSON.stringify(gateway)}\n` : ''}features.plugins = false\n`;
      return {
        env: hasLogin ? undefined : { DEFAULT_AUTH_REQUEST: '{"methodId":"api-key"}' },
        files: { 'config.toml': config },
      };
    },
  },
  gemini: {
    title: 'Gemini CLI',
    command: 'gemini --acp',
    package: '@google/gemini-cli',
    hosts: ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'],
    home: { variable: 'GEMINI_CLI_HOME', folder: '', login: '.gemini/oauth_creds.json' },
    keys: ['GEMINI_API_KEY'],
    // Google has ended personal logins, and their files are still there.
    prefersKey: true,
    baseUrl: 'GOOGLE_GEMINI_BASE_URL',
    howToLogIn: 'Set GEMINI_API_KEY, or log in to a Code Assist licence with `gemini`',
    mode: 'default',
    setUp(hasLogin) {
      const auth = { selectedType: hasLogin ? 'oauth-personal' : 'gemini-api-key' };
      const settings = { security: { auth }, privacy: { usageStatisticsEnabled: false } };
      return { files: { '.gemini/settings.json': JSON.stringify(settings) } };
    },
    commandInTitle: true,
  },
};

/** The agent's own login on this machine, if it keeps one in a file. */
export function loginFileOf({ home, keys, prefersKey }: Preset): string | undefined {
  if (prefersKey && keys.some((variable) => process.env[variable])) return undefined;
  const file = join(process.env[home.variable] || join(homedir(), home.folder), home.login);
  return existsSync(file) ? file : undefined;
}

/** Spells out what a preset opens, so that the policy and the ledger see it as they see any outside agent. */
export function presetAgent(name: AgentPreset, more: { env?: string[]; hosts?: string[] }): AgentCommand {
  const preset = PRESETS[name];
  // A key may be there for the reviewers. An agent that has a login of its own does not get it.
  const key = loginFileOf(preset) ? undefined : preset.keys.find((variable) => process.env[variable]);
  const gateway = key && process.env[preset.baseUrl];
  const env = [...(key ? [key] : []), ...(gateway ? [preset.baseUrl] : []), ...(more.env ?? [])];
  const hosts = [...(gateway ? [hostOf(gateway, preset)] : preset.hosts), ...(more.hosts ?? [])];
  return { command: preset.command, preset: name, acp: true, env: [...new Set(env)], hosts };
}

function hostOf(gateway: string, preset: Preset): string {
  const mistake = endpointMistake(gateway, `https://${preset.hosts[0]}`);
  if (mistake) throw new Failure('usage', 'bad-endpoint', `${preset.baseUrl}: ${mistake}`);
  return new URL(gateway).host;
}
