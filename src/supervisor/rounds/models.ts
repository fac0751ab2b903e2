import type { Model } from '../../models/model.ts';
import type { Role } from '../../record/agent.ts';
import type { Brief } from '../../record/brief.ts';
import { choiceFor, reviewerAgentOf } from '../../record/model-choice.ts';
import type { FrontEnd } from '../context.ts';
import { type ReplayAct, sampleReplay } from '../sample.ts';
import { presetAgent } from '../../agent/acp/presets.ts';
import { describeReviewer } from '../../agent/acp/reviewer.ts';

/** A role has no model when it does not work in the round, or an outside agent implements. */
export type RoleModels = Record<Role, Model | undefined>;

/** The outside agent that reviews, if one does. */
export async function reviewerAgentFor(frontEnd: FrontEnd, { brief, replay }: { brief: Brief; replay?: ReplayAct }) {
  const name = replay ? undefined : reviewerAgentOf(brief, (await frontEnd.modelChoices?.()) ?? {});
  return name && presetAgent(name, {});
}

export async function modelsFor(
  frontEnd: FrontEnd,
  { brief, implement, replay }: { brief: Brief; implement: boolean; replay?: ReplayAct },
): Promise<RoleModels> {
  const preferred = (await frontEnd.modelChoices?.()) ?? {};
  const chosen = (role: Role) => choiceFor(role, brief, preferred);
  const open = async (role: Role) => (replay ? sampleReplay(replay) : frontEnd.model(chosen(role)));
  const implementer = implement && !brief.agent ? await open('implementer') : undefined;
  if (brief.noModel) return { implementer, reviewer: undefined, challenger: undefined };
  const agent = await reviewerAgentFor(frontEnd, { brief, replay });
  if (agent) return { implementer, reviewer: describeReviewer(agent), challenger: describeReviewer(agent) };
  const reviewer = await open('reviewer');
  const challenger = await open('challenger');
  // A model shares its own blind spots, so the challenger is another one unless the person names it.
  const author = implementer ?? reviewer;
  const same = challenger.endpoint === author.endpoint && challenger.id === author.id;
  const { provider, model: named } = chosen('challenger');
  const other = same && !named ? challenger.peer : undefined;
  return { implementer, reviewer, challenger: other ? await frontEnd.model({ provider, model: other }) : challenger };
}

/** The ids of those whose price is unknown. A replay costs nothing. */
export function unpricedAmong(models: RoleModels): string[] {
  const unpriced = Object.values(models).filter((model) => model && !model.price && model.provider !== 'replay');
  return [...new Set(unpriced.map((model) => model!.id))];
}
