import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Ledger } from '../../ledger/ledger.ts';
import { Brief, type BriefInput } from '../../record/brief.ts';
import type { Budget } from '../../record/budget.ts';
import { Failure } from '../../record/failure.ts';
import { type ModelChoices, NO_MODELS } from '../../record/model-choice.ts';
import type { Task } from '../../record/task.ts';
import { requireLength } from '../decisions/typed-text.ts';
import type { EventOf } from '../../record/event.ts';

/** In any script, this fits the one variable that gives it to an agent command. */
export const LONGEST_GOAL = 40_000;

function wellFormed(input: BriefInput): Brief {
  const { data, error } = Brief.safeParse(input);
  if (!data) throw new Failure('usage', 'bad-brief', `The brief is not valid.\n${z.prettifyError(error)}`);
  return data;
}

/** The brief of a new task. */
export function parseBrief(input: BriefInput): Brief {
  const brief = wellFormed(input);
  const goal = brief.goal.trim();
  if (!goal) throw new Failure('usage', 'empty-goal', 'The goal is empty. Say what should be fixed.');
  requireLength(goal, 'goal', LONGEST_GOAL);
  requireLength(brief.securityQuestion ?? '', 'security question');
  if (brief.checks.some((check) => !check.trim()))
    throw new Failure('usage', 'bad-brief', 'A check is empty. Give a command, such as "npm test".');
  if (brief.agent && !brief.agent.command.trim())
    throw new Failure('usage', 'bad-brief', 'The agent command is empty. Give a shell command.');
  const { reviewerAgent, noModel, roles } = brief;
  if (reviewerAgent && (noModel || roles?.reviewer || roles?.challenger))
    throw new Failure('usage', 'bad-brief', 'An outside agent is to review. Leave out the other choice of reviewers.');
  return { ...brief, goal };
}

/** Settles whether a new task gets one, where it could. */
export function withIndependentTest(brief: Brief, byDefault: boolean): Brief {
  if (!brief.noModel && !brief.noChecks) return { ...brief, independentTest: brief.independentTest ?? byDefault };
  if (!brief.independentTest) return { ...brief, independentTest: undefined };
  const lacking = brief.noModel ? 'a model to write it' : 'a check to run it';
  throw new Failure('usage', 'bad-brief', `An independent test needs ${lacking}.`);
}

/** What a person can change about a task whenever more of it runs. */
export interface Amendment {
  /** New totals for the whole task. */
  budget?: Partial<Budget>;
  /** Why, if they are above the policy's limits. */
  override?: string;
  /** They replace all the models that the brief names. */
  models?: ModelChoices;
}

/** A task's brief for further work. `patterns` join its scope. */
export function amendedBrief({ brief }: Task, { budget, models }: Amendment, patterns: string[] = []): Brief {
  const chosen = models && { ...NO_MODELS, ...models };
  return wellFormed({
    ...brief,
    ...chosen,
    scope: [...brief.scope, ...patterns],
    budget: { ...brief.budget, ...budget },
  });
}

export async function recordAmendment(
  ledger: Ledger,
  task: Task,
  { budget, models }: Amendment,
  { by, override }: Pick<EventOf<'budget-changed'>, 'override'> & { by: string },
): Promise<void> {
  const totals = { ...task.brief.budget, ...budget };
  if (!isDeepStrictEqual(totals, task.brief.budget))
    await ledger.append({ type: 'budget-changed', budget: totals, by, override });
  if (models) await ledger.append({ type: 'models-changed', models, by });
}
