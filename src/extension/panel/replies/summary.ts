import { pick } from 'es-toolkit';
import { reasonFor } from '../../../record/agent.ts';
import type { Cost } from '../../../record/budget.ts';
import { remediesOf, unmarkedFailures } from '../../../record/local-setup.ts';
import { retriableLenses } from '../../../task/actions.ts';
import type { TaskView } from '../../../task/panel/actions.ts';
import type { Decided, TaskSummary } from '../../../task/panel/replies.ts';
import { hunkChoice } from '../../../task/rounds.ts';
import { cautionsOf, outcomeOf } from '../../../task/views/task.ts';
import { nameOf } from '../../../task/views/text.ts';
import { displayPath } from '../../../record/path.ts';
import type { AgentStatus, Task } from '../../../record/task.ts';
import { shorten } from '../../../record/text.ts';
import { auditSummaryOf } from './audit.ts';
import { gapCount } from './inspection.ts';
import { cardsOf, headlineFacts } from './facts.ts';
import { groupsOf } from './findings.ts';
import { someOf } from './trim.ts';
import { rolledBackHunks } from '../../../task/decisions.ts';
import { sayingOf } from '../../../task/panel/ways-to-say.ts';
import { answerOf, guideOf, whyNot } from '../../../task/views/answer.ts';
import { viewedPaths } from '../../../task/views/files.ts';

const LONGEST_TEXT = 10_000;
const MOST_LANES = 60;
const MOST_QUESTIONS = 10;
const MOST_REMEDIES = 5;

export function summaryOf({ task, ...view }: TaskView): TaskSummary {
  const { id, lenses, bundle } = task;
  const answer = answerOf(task);
  const working = task.agents.filter(({ exit }) => exit === null);
  const lanes = task.agents.length > MOST_LANES ? (working.length ? working : byLens(task.agents)) : task.agents;
  return {
    ...view,
    ...pick(task, ['id', 'kind', 'state', 'round', 'origin', 'baseTree', 'resultTree', 'verdict', 'sandbox']),
    ...pick(task, ['replay', 'parent', 'seconds', 'updatedAt', 'events', 'stopRequested']),
    ...pick(task, ['budget', 'cost', 'estimate', 'cleanedUp', 'incident', 'problem', 'stale', 'liveTree']),
    answer,
    guide: guideOf(task),
    saying: sayingOf(task),
    allowed: task.actions,
    retriable: task.actions.includes('comment') ? retriableLenses(task) : [],
    excludedHunks: hunkChoice(task).excluded,
    rolledBackHunks: task.state === 'rolled-back' ? [] : rolledBackHunks(task),
    // An answer says itself that it is stale.
    cautions: cautionsOf({ ...task, stale: task.stale && !answer }),
    step: shorten(task.step, 300),
    claim: claimOf(task),
    // A question is never shortened, since the person approves exactly what it says.
    questions: task.questions.slice(0, MOST_QUESTIONS),
    audit: auditSummaryOf(task),
    bundle: bundle && {
      ...pick(bundle, ['exportedBy', 'exportedAt', 'verdict']),
      reasons: someOf(bundle.reasons),
      decisions: someOf(bundle.decisions ?? []),
    },
    brief: briefOf(task),
    modelFree: task.brief.noModel,
    facts: task.files.length || task.audit ? headlineFacts(task) : [],
    reasons: someOf(whyNot(task)),
    notices: someOf(task.notices),
    effects: someOf(task.effects.map((effect) => `${effect.kind}: ${effect.detail}`)),
    leftOut: someOf(task.leftOut.map(({ path, reason }) => `${displayPath(path)}: ${reason}`)),
    remedies: remediesOf(task).slice(0, MOST_REMEDIES),
    unmarkedFailures: unmarkedFailures(task).length,
    decided: decidedOf(task),
    followUps: [...new Set(task.sentBack.map((sent) => sent.task))].filter((other) => other !== id),
    lanes: lanes.slice(0, MOST_LANES).map((lane) => ({
      ...pick(lane, ['id', 'role', 'model', 'exit', 'cost']),
      step: shorten(lane.step, 300),
    })),
    groups: groupsOf(task).map(({ findings, ...group }) => ({ ...group, total: findings.length })),
    oneModel: task.independence.oneModel,
    comparedWith: task.comparison?.round ?? null,
    totals: {
      files: (task.audit?.map ?? task).files.length,
      filesSince: task.comparison?.changed.length ?? 0,
      hunks: task.files.reduce((sum, { hunks }) => sum + hunks.length, 0),
      lenses: lenses.filter(({ status }) => status !== 'skipped').length,
      lensesDone: lenses.filter(({ status }) => status === 'done').length,
      failedChecks: task.report?.results.filter(({ status, unusable }) => status === 'failed' || unusable).length ?? 0,
      gaps: gapCount(task),
      viewed: viewedPaths(task).size,
      toSend: task.findings.filter(({ queued }) => queued).length + task.comments.filter(({ sent }) => !sent).length,
    },
  };
}

/** Too many agents to list are added up under the name before the colon of their ids, so that no cost is left out. */
function byLens(agents: AgentStatus[]): AgentStatus[] {
  const lensOf = ({ id }: AgentStatus) => id.split(':')[0]!;
  return [...new Set(agents.map(lensOf))].map((id) => {
    const own = agents.filter((agent) => lensOf(agent) === id);
    const sum = (key: keyof Cost) => own.reduce((total, { cost }) => total + (cost[key] ?? 0), 0);
    const usd = own.some(({ cost }) => cost.usd === null) ? null : sum('usd');
    const cost = { usd, tokens: sum('tokens'), toolCalls: sum('toolCalls'), commands: sum('commands') };
    return { ...(own.find(({ exit }) => exit !== 'finished') ?? own[0]!), id: `${id} × ${own.length}`, cost };
  });
}

function claimOf(task: Task): Task['claim'] {
  const { claim } = task;
  const dependencies = cardsOf(task).flatMap(({ card: { name } }) => {
    const reason = reasonFor(claim, name);
    return reason ? [{ name, reason: shorten(reason, 1000) }] : [];
  });
  return (
    claim && {
      summary: shorten(claim.summary, LONGEST_TEXT),
      unverified: someOf(claim.unverified),
      dependencies: dependencies.slice(0, 50),
    }
  );
}

function briefOf({ id, kind, brief, owner }: Task): TaskSummary['brief'] {
  const rows: [string, string | undefined][] = [
    ['Goal', brief.goal],
    [kind === 'audit' ? 'Scope' : 'May touch', brief.scope.join(', ')],
    ['Must not touch', brief.protect.join(', ')],
    ['Security question', brief.securityQuestion],
    ['Checks', brief.noChecks ? 'Skipped' : brief.checks.join('\n')],
    ['Outside agent', brief.agent?.command],
    ['Owner', owner],
    ['Task', id],
  ];
  return rows.flatMap(([label, text]) => (text ? [{ label, text: shorten(text, LONGEST_TEXT) }] : []));
}

function decidedOf(task: Task): Decided | null {
  const outcome = outcomeOf(task);
  if (!outcome) return null;
  const { decision, verb, details } = outcome;
  return { title: `${verb} by ${nameOf(decision.by)}`, at: decision.at, details: someOf(details) };
}
