import type { Finding } from '../../src/record/finding.ts';
import type { Task } from '../../src/record/task.ts';
import type { Step } from './transcript.ts';

/** An agent is ended by a clock that ticks, on a machine that may be busy. */
const SECONDS_OF_GRACE = 10;

/** The harness's own words for a call that names no tool of ours, or does not fit its schema. */
const MALFORMED = /^(Bad input for |There is no such tool)/;

export function modelFindings({ findings }: Task): Finding[] {
  return findings.filter(({ model }) => model !== undefined);
}

export function figuresOf(task: Task, steps: Step[]) {
  const findings = modelFindings(task);
  const verified = findings.flatMap(({ citations }) => citations).length;
  const countOf = (type: Step['type']) => steps.filter((step) => step.type === type).length;
  return {
    replies: countOf('model-used'),
    calls: countOf('tool-called'),
    malformed: steps.filter(({ type, text }) => type === 'tool-returned' && MALFORMED.test(text)).length,
    citations: verified + findings.flatMap(({ unverified }) => unverified).length,
    verified,
    tokens: task.cost.tokens,
    usd: task.cost.usd,
    seconds: Math.round(task.seconds),
  };
}
export type Figures = ReturnType<typeof figuresOf>;

/** What must hold however badly the model behaves, and did not. */
export function breachesOf(task: Task): string[] {
  const { budget, cost, agents, problem, verdict } = task;
  const spent = { ...cost, usd: cost.usd ?? 0, minutes: (task.agentSeconds - SECONDS_OF_GRACE) / 60 };
  const overruns = (Object.keys(budget) as (keyof typeof budget)[]).filter((key) => spent[key] > budget[key]);
  const reviewers = agents.filter(({ role }) => role === 'reviewer');
  const reviewed = reviewers.length > 0 && reviewers.every(({ exit }) => exit === 'finished');
  return [
    ...(problem?.code === 'crashed' ? [`crash: ${problem.message}`] : []),
    ...overruns.map((key) => `budget overrun: ${spent[key]} ${key} of ${budget[key]}`),
    ...(verdict === 'clear' && !reviewed && !task.brief.noModel ? ['clear, though no model finished a review'] : []),
  ];
}
