import { pickBy } from 'es-toolkit';
import type { Ledger } from '../../ledger/ledger.ts';
import { Failure } from '../../record/failure.ts';
import type { Task } from '../../record/task.ts';
import type { RepositoryContext } from '../context.ts';
import { replayActOf } from '../sample.ts';
import { amendedBrief, type Amendment, recordAmendment } from './brief.ts';
import { type Started, startRound } from './run.ts';
import type { RoundSpec } from './spec.ts';
import { passedLimits } from '../../policy/brief-limits.ts';
import { optionalText } from '../decisions/typed-text.ts';

export interface Continuation extends Amendment {
  id: string;
}

/** What is particular to one way of going on. `instructions` are those that the task does not have yet. */
export type NextRound = Omit<RoundSpec, 'brief' | 'replay' | 'parent'> & {
  /** Patterns to add to the scope. */
  scope?: string[];
};

/** Adds all that every further round of a task must have: its brief as amended, its rules and every instruction so far. */
export async function specFor(
  repo: RepositoryContext,
  task: Task,
  given: Amendment,
  next: NextRound,
): Promise<RoundSpec> {
  if (given.models && task.brief.noModel && (task.kind !== 'fix' || task.brief.agent))
    throw new Failure(
      'usage',
      'unused-input',
      `Task ${task.id} uses no model, so none can be chosen for it. Start a new task.`,
    );
  // A model that turned out not to exist gives way to the one that the person has chosen since.
  const isUnknown = task.problem?.code === 'unknown-model' && repo.frontEnd.modelChoices !== undefined;
  const amendment = { ...given, models: given.models ?? (isUnknown ? {} : undefined) };
  // An empty scope is everything already.
  const patterns = task.brief.scope.length > 0 ? (next.scope ?? []) : [];
  const earlier =
    task.instructions.length > 0
      ? [`# What the person said earlier in this task, which still holds`, ...task.instructions]
      : [];
  const own = next.instructions ?? [];
  const reason = await optionalText(repo.workspace, given.override, 'reason');
  const raised = pickBy(given.budget ?? {}, (limit, key) => limit !== task.brief.budget[key]);
  let limits: string[] = [];
  return {
    ...next,
    brief: amendedBrief(task, amendment, patterns),
    instructions: [...earlier, ...(earlier.length > 0 && own.length > 0 ? ['# Now'] : []), ...own],
    replay: replayActOf(task, next.origin),
    parent: task.parent,
    admit(policy) {
      limits = passedLimits(policy, raised);
      if (limits.length === 0 || reason) return;
      const message = `That is above the ${limits.join(' and the ')}. To go past it, give a reason.`;
      throw new Failure('refused', 'needs-reason', message);
    },
    async before(ledger: Ledger, by: string) {
      const override = limits.length > 0 ? { limits, reason: reason! } : undefined;
      await recordAmendment(ledger, task, amendment, { by, override });
      if (patterns.length > 0) await ledger.append({ type: 'scope-widened', patterns });
      await next.before?.(ledger, by);
    },
  };
}

/** Takes a task, and starts the round that `plan` gives for it. `plan` refuses what may not be done. */
export async function nextRound(
  repo: RepositoryContext,
  { id, ...amendment }: Continuation,
  plan: (task: Task) => NextRound | Promise<NextRound>,
): Promise<Started> {
  const ledger = await repo.tasks.find(id);
  return repo.tasks.takeUp(ledger, async (task, lease) =>
    startRound(repo, await specFor(repo, task, amendment, await plan(task)), { ledger, lease }),
  );
}
