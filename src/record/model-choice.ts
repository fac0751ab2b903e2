import * as z from 'zod';
import { AgentPreset, Role } from './agent.ts';

/** `openai` is any server that speaks Responses or Chat Completions. `vscode` is the editor's Language Model API. */
export const Provider = z.enum(['anthropic', 'openai', 'bedrock', 'vertex', 'vscode']);
export type Provider = z.infer<typeof Provider>;

/** What is left out falls to the front end's default. */
export const ModelChoice = z.object({ provider: Provider.optional(), model: z.string().trim().min(1).optional() });
export type ModelChoice = z.infer<typeof ModelChoice>;

/** A choice for all roles, and exceptions to it. */
export const ModelChoices = ModelChoice.extend({
  roles: z.partialRecord(Role, ModelChoice).optional(),
  /** An outside agent that plays the lenses and the challenger, in place of any model. */
  reviewerAgent: AgentPreset.optional(),
});
export type ModelChoices = z.infer<typeof ModelChoices>;

/** Spread over a brief, it takes every choice out. */
export const NO_MODELS = { provider: undefined, model: undefined, roles: undefined, reviewerAgent: undefined };

/** The first to name a provider decides it. A model that was named for another provider does not carry over. */
export function choiceFor(role: Role, ...layers: ModelChoices[]): ModelChoice {
  const choices = layers.flatMap((layer) => [
    { provider: layer.roles?.[role]?.provider ?? layer.provider, model: layer.roles?.[role]?.model },
    layer,
  ]);
  const provider = choices.find((choice) => choice.provider)?.provider;
  const fitting = choices.find((choice) => choice.model && (choice.provider ?? provider) === provider);
  return { provider, model: fitting?.model };
}

/** A brief that names a model for the reviewers goes before the user's setting. */
export function reviewerAgentOf(
  brief: ModelChoices & { noModel: boolean },
  preferred: ModelChoices,
): AgentPreset | undefined {
  const namesModel = Object.values(choiceFor('reviewer', brief)).some(Boolean);
  return brief.noModel ? undefined : (brief.reviewerAgent ?? (namesModel ? undefined : preferred.reviewerAgent));
}
