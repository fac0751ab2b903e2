import * as vscode from 'vscode';
import * as z from 'zod';
import { presetAgent } from '../../api/agents.ts';
import type { Role } from '../../record/agent.ts';
import { AgentPreset } from '../../record/agent.ts';
import { AgentCommand } from '../../record/brief.ts';
import { Failure } from '../../record/failure.ts';
import { type ModelChoice, ModelChoices } from '../../record/model-choice.ts';
import type { Connection } from '../../models/connection.ts';

/** Only the user's own value. The settings are machine-scoped too, so that no repository can choose the endpoint. */
function setting<Value>(name: string, schema: z.ZodType<Value>): Value | undefined {
  const value = vscode.workspace.getConfiguration('countersign').inspect(name)?.globalValue;
  if (value === undefined || value === null || (typeof value === 'string' && !value.trim())) return undefined;
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const message = `The setting countersign.${name} is not valid. Correct or remove it.\n${z.prettifyError(parsed.error)}`;
  throw new Failure('usage', 'bad-setting', message);
}

/** Undefined removes a setting. */
export async function saveSettings(values: Record<string, unknown>): Promise<void> {
  for (const [name, value] of Object.entries(values)) {
    await vscode.workspace.getConfiguration('countersign').update(name, value, vscode.ConfigurationTarget.Global);
  }
}

export const BASE_URL_SETTING = { anthropic: 'baseUrl', openai: 'openai.baseUrl' };

export type KeyedProvider = keyof typeof BASE_URL_SETTING;

export function baseUrlOf(provider: KeyedProvider): string | undefined {
  return setting(BASE_URL_SETTING[provider], z.string().trim());
}

export function cloudOf(provider: 'bedrock' | 'vertex'): Pick<Connection, 'region' | 'project' | 'baseURL'> {
  const text = (name: string) => setting(`${provider}.${name}`, z.string().trim());
  return { region: text('region'), project: text('project'), baseURL: text('baseUrl') };
}

export function modelChoices(): ModelChoices {
  const { provider, model, roles, reviewerAgent } = ModelChoices.shape;
  return {
    provider: setting('provider', provider),
    model: setting('model', model),
    roles: setting('roles', roles),
    reviewerAgent: setting('reviewerAgent', reviewerAgent),
  };
}

/** With no role, the choice is for all of them. */
export function saveChoice({ provider, model }: ModelChoice, role?: Role): Promise<void> {
  if (!role) return saveSettings({ provider, model, roles: undefined, reviewerAgent: undefined });
  const roles = { ...modelChoices().roles, [role]: { provider, model } };
  return saveSettings(role === 'implementer' ? { roles } : { roles, reviewerAgent: undefined });
}

/** The outside agent that works as the implementer, if the user has set one. */
export function agentCommand(): AgentCommand | undefined {
  const preset = setting('agent.preset', AgentPreset);
  const command = setting('agent.command', z.string().trim());
  const [env = [], hosts = []] = ['env', 'hosts'].map((name) => setting(`agent.${name}`, AgentCommand.shape.env));
  if (preset) return presetAgent(preset, { env, hosts });
  return command ? { command, env, hosts, acp: setting('agent.acp', z.boolean()) } : undefined;
}
