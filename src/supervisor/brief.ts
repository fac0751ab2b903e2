import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Ledger } from '../ledger/ledger.ts';
import { Brief, type BriefInput } from '../record/brief.ts';
import type { Budget } from '../record/budget.ts';
import { Failure } from '../record/failure.ts';
import type { Task } from '../record/task.ts';
import { requireLength } from './words.ts';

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
  return { ...brief, goal };
}

/** A task's brief for further work, with new totals and more patterns in its scope. */
export function amendedBrief({ brief }: Task, budget?: Partial<Budget>, patterns: string[] = []): Brief {
  return wellFormed({ ...brief, scope: [...brief.scope, ...patterns], budget: { ...brief.budget, ...budget } });
}

export async function recordBudget(ledger: Ledger, task: Task, { budget }: Brief, by: string): Promise<void> {
  if (!isDeepStrictEqual(budget, task.brief.budget)) await ledger.append({ type: 'budget-changed', budget, by });
}
