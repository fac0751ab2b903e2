import { type Command, Option } from 'commander';
import { AgentPreset, Role } from '../record/agent.ts';
import type { ModelChoices, Provider } from '../record/model-choice.ts';
import { type RoundOptions, withRoundOptions } from './options.ts';
import { HTTP_PROVIDERS } from '../models/providers.ts';

export type ModelOptions = { provider?: Provider; modelId?: string; noModel?: boolean; reviewerAgent?: AgentPreset } & {
  [Name in `${Role}Provider`]?: Provider;
} & { [Name in `${Role}Model`]?: string };

export function providerOption(flags: string, description: string): Option {
  return new Option(flags, description).choices(Object.keys(HTTP_PROVIDERS));
}

/** For the commands that start a task. */
export function withModelOptions(command: Command): Command {
  withModelChoices(command).option('--no-model', 'review with the model-free lenses only');
  return command.on('option:no-model', () => command.setOptionValue('noModel', true));
}

function withModelChoices(command: Command): Command {
  command
    .addOption(providerOption('--provider <name>', "every role's provider (default: the one whose variables are set)"))
    .option('--model <id>', "every role's model")
    .addOption(
      new Option(
        '--reviewer-agent <name>',
        'an outside agent plays the lenses and the challenger, with its own login',
      ).choices(AgentPreset.options),
    );
  for (const role of Role.options) {
    command
      .addOption(providerOption(`--${role}-provider <name>`, `the ${role}'s provider`))
      .option(`--${role}-model <id>`, `the ${role}'s model`);
  }
  // Commander keeps one value for `--model ID` and `--no-model`, but the first still names the implementer's model.
  command.on('option:model', (id: string) => command.setOptionValue('modelId', id));
  return command;
}

export function modelChoicesOf(options: ModelOptions): ModelChoices & { noModel?: boolean } {
  const roles: ModelChoices['roles'] = {};
  for (const role of Role.options) {
    const choice = { provider: options[`${role}Provider`], model: options[`${role}Model`] };
    if (choice.provider !== undefined || choice.model !== undefined) roles[role] = choice;
  }
  return {
    provider: options.provider,
    model: options.modelId,
    noModel: options.noModel,
    roles,
    reviewerAgent: options.reviewerAgent,
  };
}

export type ContinuationOptions = RoundOptions & ModelOptions & { override?: string };

/** For the commands that run more of a task. */
export const withContinuationOptions = (command: Command) =>
  withModelChoices(withRoundOptions(command)).option('--override <reason>', "why the budget may be above the policy's");

export function continuationOf(id: string, options: ContinuationOptions) {
  const { provider, model, roles = {}, reviewerAgent } = modelChoicesOf(options);
  const namesOne = (provider ?? model ?? reviewerAgent) !== undefined || Object.keys(roles).length > 0;
  return {
    id,
    budget: options.budget,
    override: options.override,
    models: namesOne ? { provider, model, roles, reviewerAgent } : undefined,
  };
}
