import * as vscode from 'vscode';
import { hostOf } from '../models/connection.ts';
import type { Model } from '../models/model.ts';
import { Role } from '../record/agent.ts';
import { choiceFor, type ModelChoice, type ModelChoices, reviewerAgentOf } from '../record/model-choice.ts';
import { Endpoints, PROVIDER_TITLES } from './models/endpoints.ts';
import { pickModel } from './models/picker.ts';
import { replaceKey, setUp } from './models/set-up.ts';
import { baseUrlOf, type KeyedProvider, modelChoices, saveChoice } from './models/settings.ts';
import { notify, plain } from './notify.ts';
import { PRESETS } from '../api/agents.ts';
import type { Brief } from '../record/brief.ts';

export { agentCommand } from './models/settings.ts';

const KEYED: KeyedProvider[] = ['anthropic', 'openai'];

/** All that the rest of the extension knows of models. */
export class Models {
  private readonly endpoints: Endpoints;

  constructor(context: vscode.ExtensionContext) {
    this.endpoints = new Endpoints(context);
  }

  /** The user's settings, for whatever a brief leaves open. */
  choices(): ModelChoices {
    return modelChoices();
  }

  /** Whether there is a key, a server or an editor model to work with. */
  async ready(): Promise<boolean> {
    return (await this.endpoints.defaultProvider()) !== undefined;
  }

  /** The provider, host and model that the settings name, if they are set up. It sends nothing. */
  async summary(): Promise<string | undefined> {
    const { provider = await this.endpoints.defaultProvider(), model = 'its default model' } = modelChoices();
    if (!provider || !(await this.endpoints.isSetUp(provider))) return undefined;
    const place = provider === 'anthropic' || provider === 'openai' ? `, at ${hostOf(baseUrlOf(provider))}` : '';
    return `${PROVIDER_TITLES[provider]}${place}, with ${model}.`;
  }

  /** An outside agent can review with no model set up. */
  async canReview(): Promise<boolean> {
    return modelChoices().reviewerAgent !== undefined || this.ready();
  }

  /** The name of the outside agent that would review under this brief, if one would. */
  reviewerAgent(brief: Brief): string | undefined {
    const name = reviewerAgentOf(brief, modelChoices());
    return name && PRESETS[name].title;
  }

  open(choice: ModelChoice): Promise<Model> {
    return this.endpoints.open(choice);
  }

  /** The id of the model that a brief with this choice would give the implementer. */
  async describe(choice: ModelChoice = {}): Promise<string> {
    return (await this.open(choiceFor('implementer', choice, modelChoices()))).id;
  }

  /** Those of the models that would work on a brief whose price is unknown. */
  async unpriced(brief: ModelChoices, roles: Role[]): Promise<string[]> {
    const models = await Promise.all(roles.map((role) => this.open(choiceFor(role, brief, modelChoices()))));
    return [...new Set(models.filter(({ price }) => !price).map(({ id }) => id))];
  }

  /** False if the person cancels. */
  setUp(): Promise<boolean> {
    return setUp(this.endpoints);
  }

  /** A model for one task. It changes no setting. */
  async pick(): Promise<ModelChoice | undefined> {
    if (await this.ready()) return pickModel('Model for This Task', this.endpoints);
    return (await this.setUp()) && (await this.ready()) ? choiceFor('implementer', modelChoices()) : undefined;
  }

  /** Sets the model of all roles, or of one. False if the person cancels. */
  async choose(): Promise<boolean> {
    if (!(await this.ready())) return this.setUp();
    const title = 'Choose Model';
    const rows = Role.options.map((role) => ({
      label: `The ${role}`,
      description: plain(choiceFor(role, modelChoices()).model ?? 'default'),
      role,
    }));
    const all = { label: 'All roles', role: undefined };
    const target = await vscode.window.showQuickPick([all, ...rows], { title, placeHolder: 'For which role?' });
    const choice = target && (await pickModel(title, this.endpoints));
    if (!choice) return false;
    await saveChoice(choice, target.role);
    notify('info', `${target.label}: ${choice.model}.`);
    return true;
  }

  /** Replaces the key of the provider in use, which by default is Anthropic. False if the person cancels. */
  async askForKey(): Promise<boolean> {
    const title = 'Set API Key';
    const fallback = await this.endpoints.defaultProvider();
    const used = Role.options.map((role) => choiceFor(role, modelChoices()).provider ?? fallback);
    const rows = KEYED.filter((one) => used.includes(one)).map((name) => ({ label: PROVIDER_TITLES[name], name }));
    const row =
      rows.length > 1 ? await vscode.window.showQuickPick(rows, { title, placeHolder: 'Whose key?' }) : rows[0];
    if (rows.length && !row) return false;
    return replaceKey(this.endpoints, row?.name ?? 'anthropic', title);
  }

  async clearKey(): Promise<void> {
    for (const provider of KEYED) await this.endpoints.clearKey(provider);
    notify('info', 'The API key is cleared. Review My Changes still works without one.');
  }
}
