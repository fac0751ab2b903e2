import { z } from 'zod';
import { userName } from '../git/checkout.ts';
import { redactData } from '../policy/redact-data.ts';
import { Brief, type BriefInput } from '../record/brief.ts';
import type { TaskKind } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import { reviewTrees } from '../workspace/review-trees.ts';
import { snapshot } from '../workspace/snapshot.ts';
import type { Desk } from './host.ts';
import { prepareRound, type RoundRequest, type RoundTrees } from './round/prepare.ts';
import { type Started, startRound } from './round/run.ts';
import { isSample } from './sample.ts';

const REVIEW_GOAL = 'Review this change.';

export function parseBrief(input: BriefInput): Brief {
  const parsed = Brief.safeParse(input);
  if (!parsed.success)
    throw new Failure('usage', 'bad-brief', `The brief is not valid.\n${z.prettifyError(parsed.error)}`);
  const brief = { ...parsed.data, goal: parsed.data.goal.trim() };
  if (!brief.goal) throw new Failure('usage', 'empty-goal', 'The goal is empty. Say what should be fixed.');
  if (brief.checks.some((check) => !check.trim()))
    throw new Failure('usage', 'bad-brief', 'A check is empty. Give a command, such as "npm test".');
  if (brief.agent && !brief.agent.command.trim())
    throw new Failure('usage', 'bad-brief', 'The agent command is empty. Give a shell command.');
  return brief;
}

/** The checkout as it is now, with no work done on it yet. */
export async function todaysTrees({ workspace }: Desk): Promise<RoundTrees> {
  const { tree, leftOut } = await snapshot(workspace);
  return { baseTree: tree, resultTree: tree, leftOut };
}

export async function startFix(desk: Desk, input: BriefInput, replay: boolean): Promise<Started> {
  const brief = parseBrief(input);
  if (replay && !(await isSample(desk.workspace.root))) {
    throw new Failure(
      'usage',
      'no-replay',
      'The replay fits only the sample project. Open the sample, or set an API key.',
    );
  }
  return startTask(desk, 'fix', { origin: 'start', brief, implement: true, replay, trees: () => todaysTrees(desk) });
}

export async function startReview(
  desk: Desk,
  input: Partial<BriefInput>,
  range: { base?: string; head?: string },
): Promise<Started> {
  const brief = parseBrief({ ...input, goal: input.goal?.trim() || REVIEW_GOAL, agent: undefined });
  return startTask(desk, 'review', {
    origin: 'start',
    brief,
    implement: false,
    replay: false,
    trees: () => reviewTrees(desk.workspace, range),
  });
}

async function startTask(desk: Desk, kind: TaskKind, request: RoundRequest): Promise<Started> {
  const { root } = desk.workspace;
  const owner = userName(root);
  owner.catch(() => undefined);
  const round = await prepareRound(desk, request);
  try {
    const brief = await redactData(round.brief, round.redactor);
    const task = await desk.tasks.create({
      type: 'created',
      kind,
      root,
      brief,
      owner: await owner,
      replay: round.replay,
    });
    return await startRound(desk, task, round);
  } catch (error) {
    await round.sandbox.close();
    throw error;
  }
}
