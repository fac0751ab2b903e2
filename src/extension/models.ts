import * as vscode from 'vscode';
import { anthropicModel } from '../models/anthropic.ts';
import type { Model } from '../models/model.ts';
import type { AgentCommand } from '../record/brief.ts';
import { Failure } from '../record/failure.ts';
import type { ModelChoice } from '../record/model-choice.ts';
import { askText, notify } from './notify.ts';

const KEY_SECRET = 'anthropic-api-key';

/** Only the user's own value. The settings are machine-scoped too, so that no repository can choose the endpoint. */
function userSetting<Value>(name: string): Value | undefined {
  return vscode.workspace.getConfiguration('countersign').inspect<Value>(name)?.globalValue;
}

/** The outside command that works as the implementer, if the user has set one. */
export function agentCommand(): AgentCommand | undefined {
  const command = userSetting<string>('agent.command')?.trim();
  if (!command) return undefined;
  return { command, env: userSetting('agent.env') ?? [], hosts: userSetting('agent.hosts') ?? [] };
}

/** The user's API key, and the model that it opens. */
export class Models {
  private readonly secrets: vscode.SecretStorage;

  constructor(secrets: vscode.SecretStorage) {
    this.secrets = secrets;
  }

  async hasKey(): Promise<boolean> {
    return Boolean(await this.secrets.get(KEY_SECRET));
  }

  async open({ model: id }: ModelChoice = {}): Promise<Model> {
    const apiKey = await this.secrets.get(KEY_SECRET);
    if (!apiKey) throw new Failure('usage', 'no-key', 'This needs a model, and no API key is set. Set one to go on.');
    return anthropicModel({ apiKey, baseURL: userSetting('baseUrl'), id: id ?? userSetting('model') });
  }

  /** False if the person cancels. */
  async askForKey(): Promise<boolean> {
    const key = await askText({
      title: 'Set API Key',
      prompt: "Your Anthropic API key. It is kept in VS Code's secret storage, and no agent or check sees it.",
      password: true,
      required: 'Paste a key, or press Escape.',
    });
    if (key) await this.secrets.store(KEY_SECRET, key);
    return Boolean(key);
  }

  async clearKey(): Promise<void> {
    await this.secrets.delete(KEY_SECRET);
    notify('info', 'The API key is cleared. Review My Changes still works, without a model.');
  }
}
