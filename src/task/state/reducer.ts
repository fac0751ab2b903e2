import { type Cost, DEFAULT_BUDGET, totalTokens } from '../../record/budget.ts';
import type { Entry, EventOf, Stage } from '../../record/event.ts';
import { type AgentStatus, type DecisionEvent, isRunning, type TaskRecord, type TaskState } from '../../record/task.ts';
import { applyToPerson } from './person.ts';
import { abandoned, applyToRound, emptyRound, roundOf } from './round.ts';
import { judge } from './verdict.ts';
import { isOpaque } from '../../record/workers.ts';
import { NO_MODELS } from '../../record/model-choice.ts';

const NO_COST: Cost = { usd: 0, tokens: 0, toolCalls: 0, commands: 0 };

/** The time before one of these was not spent in a round, even if the task was left running by a crash. */
const STARTS = new Set(['round-started', 'review-retried']);

/** Derives a task from its events. */
export class TaskReducer {
  /** Its fields are replaced in place, which is most of the time saved in reading a long ledger. Their values never change. */
  private draft: TaskRecord | undefined;
  private snapshot: TaskRecord | undefined;
  private lastTime = 0;
  private readonly id: string;
  /** Where a waiting task goes back to. */
  private stage: Stage = 'preparing';

  constructor(id: string) {
    this.id = id;
  }

  /** Later events do not alter the value, so it can be kept. */
  get task(): TaskRecord | undefined {
    return (this.snapshot ??= this.draft && { ...this.draft });
  }

  apply(entry: Entry): void {
    const { event, at, seq } = entry;
    if (event.type === 'created') this.draft ??= newTask(this.id, event, at);
    const task = this.draft;
    if (!task) return;
    const time = Date.parse(at);
    const elapsed = isRunning(task) && !STARTS.has(event.type) ? time - (this.lastTime || time) : 0;
    Object.assign(task, applyToRound(task, event), applyToPerson(task, event), this.changes(task, entry));
    task.updatedAt = at;
    task.events = seq;
    task.seconds = Math.round(task.seconds * 1000 + Math.max(0, elapsed)) / 1000;
    this.lastTime = time;
    this.snapshot = undefined;
  }

  private changes(task: TaskRecord, { event, at }: Entry): Partial<TaskRecord> {
    switch (event.type) {
      case 'round-started':
        this.stage = 'preparing';
        return {
          state: 'preparing',
          step: '',
          scratch: null,
          liveTree: null,
          // A round on new trees has all its files.
          freedFiles: [],
          budget: event.budget,
          stopRequested: false,
          questions: [],
          earlierRounds: task.round ? [...task.earlierRounds, roundOf(task)] : [],
          evidence: task.evidence.map((evidence) => ({ ...evidence, stale: true })),
          agents: task.agents.map(abandoned),
        };
      case 'round-chosen': {
        const chosen = task.earlierRounds.find(({ round }) => round === event.round);
        if (!chosen) return {};
        const earlierRounds = [...task.earlierRounds.filter((round) => round !== chosen), roundOf(task)];
        const evidence = evidenceFor({ ...task, ...chosen, earlierRounds });
        return { ...chosen, earlierRounds, evidence, state: undecided({ ...task, ...chosen }), stopRequested: false };
      }
      case 'stage-entered':
        this.stage = event.stage;
        return { state: task.questions.length ? 'waiting' : event.stage, step: '', scratch: event.scratch ?? null };
      case 'review-retried':
        this.stage = 'reviewing';
        return {
          state: 'reviewing',
          step: '',
          budget: event.budget,
          stopRequested: false,
          questions: [],
          agents: task.agents.map(abandoned),
        };
      case 'progressed':
        return { step: event.text };
      case 'agent-started': {
        const earlier = task.agents.find(({ id }) => id === event.profile.id);
        const status = {
          ...event.profile,
          round: task.round,
          exit: null,
          step: 'Starting',
          cost: earlier?.cost ?? NO_COST,
        };
        // An agent command may call any model, and tells nobody.
        const isUnseen = status.role === 'implementer' && isOpaque({ agent: task.brief.agent, unpriced: [] });
        if (isUnseen) status.cost = { ...status.cost, usd: null };
        return {
          cost: isUnseen ? { ...task.cost, usd: null } : task.cost,
          agents: earlier ? task.agents.map((other) => (other === earlier ? status : other)) : [...task.agents, status],
        };
      }
      case 'model-used':
        return spend(task, event.agent, { usd: event.usd, tokens: totalTokens(event.usage) });
      case 'tool-called':
        return spend(task, event.agent, { toolCalls: 1 }, { step: `${event.tool} ${event.summary}`.trim() });
      case 'command-ran':
        return spend(task, event.agent, { commands: 1 });
      case 'agent-ended':
        return {
          ...spend(task, event.agent, {}, { exit: event.exit, step: event.message }),
          agentSeconds: Math.max(task.agentSeconds, event.seconds),
        };
      case 'denied':
        return { denials: task.denials + 1 };
      case 'effect-noted':
        // Checks that run at once can each note the same effect.
        return task.effects.some(({ kind, detail }) => kind === event.effect.kind && detail === event.effect.detail)
          ? {}
          : { effects: [...task.effects, event.effect] };
      case 'asked':
        return { state: 'waiting', questions: [...task.questions, event.question] };
      case 'answered': {
        const questions = task.questions.filter(({ id }) => id !== event.question);
        return { questions, state: questions.length ? 'waiting' : this.stage };
      }
      case 'budget-changed': {
        const { budget, by = task.owner, override } = event;
        const more = override
          ? [{ by, at, of: `the ${override.limits.join(' and the ')}`, reason: override.reason }]
          : [];
        return { brief: { ...task.brief, budget }, budgetOverrides: [...task.budgetOverrides, ...more] };
      }
      case 'models-changed':
        return { brief: { ...task.brief, ...NO_MODELS, ...event.models } };
      case 'scope-widened':
        return { brief: { ...task.brief, scope: [...task.brief.scope, ...event.patterns] } };
      case 'test-written':
        return { writtenTest: event.written };
      case 'stop-requested':
        return { stopRequested: true };
      case 'frozen':
        return { liveTree: null, evidence: evidenceFor({ ...task, ...event.change, files: [] }) };
      case 'work-seen':
        return { liveTree: event.tree };
      case 'evidence-stored': {
        const origin = task.bundle && isRunning(task) && { elsewhere: true as const };
        return { evidence: [...task.evidence, { ...event.evidence, round: task.round, stale: false, ...origin }] };
      }
      case 'round-ended':
        return {
          state: undecided({ ...task, problem: event.problem }),
          step: '',
          scratch: null,
          questions: [],
        };
      case 'accepted':
      case 'rejected':
        // A decision of the first release has no verdict with it.
        return decided(task, { ...judge(task), ...event, at }, event.type);
      case 'reopened':
        return decided(task, { ...event, at }, undecided(task));
      case 'rolled-back':
        return decided(task, { ...event, at }, event.hunks ? task.state : 'rolled-back');
      case 'rollback-undone': {
        // A turn is in the checkout without having been accepted.
        const isAccepted = task.decisions.some(({ type }) => type === 'accepted');
        return decided(task, { ...event, at }, isAccepted ? 'accepted' : undecided(task));
      }
      case 'turn-returned':
        return { turn: task.turn && { ...task.turn, returned: [...task.turn.returned, event.tree] } };
      case 'older-files-found':
        return {
          turn: task.turn && { ...task.turn, olderFiles: [...new Set([...task.turn.olderFiles, ...event.paths])] },
        };
      case 'cleaned-up':
        return { cleanedUp: true };
      case 'files-freed':
        return { freedFiles: event.paths };
      case 'incident-marked':
        return { incident: { by: event.by, reason: event.reason } };
      default:
        return {};
    }
  }
}

function decided(task: TaskRecord, decision: DecisionEvent & { at: string }, state: TaskState): Partial<TaskRecord> {
  return { state, decisions: [...task.decisions, { ...decision, round: task.round }] };
}

/** Evidence is current if its round had the trees that the current round has. */
function evidenceFor({ round, baseTree, resultTree, earlierRounds, evidence }: TaskRecord): TaskRecord['evidence'] {
  const same = earlierRounds.filter((one) => one.baseTree === baseTree && one.resultTree === resultTree);
  const current = new Set([round, ...same.map((one) => one.round)]);
  return evidence.map((one) => ({ ...one, stale: !current.has(one.round) }));
}

function undecided({ files, audit, bundle, problem }: TaskRecord): TaskState {
  return files.length || audit || bundle ? 'awaiting-decision' : problem ? 'failed' : 'no-change';
}

function newTask(id: string, created: EventOf<'created'>, at: string): TaskRecord {
  const { kind, root, brief, owner, replay, parent, bundle, turn } = created;
  return {
    id,
    kind,
    state: 'preparing',
    ...emptyRound(0),
    root,
    brief,
    owner,
    replay,
    parent: parent ?? null,
    bundle: bundle ?? null,
    turn: turn ? { ...turn, returned: [], olderFiles: [] } : null,
    createdAt: at,
    updatedAt: at,
    seconds: 0,
    agentSeconds: 0,
    events: 0,
    step: '',
    scratch: null,
    liveTree: null,
    stopRequested: false,
    budget: DEFAULT_BUDGET,
    cost: NO_COST,
    agents: [],
    questions: [],
    denials: 0,
    effects: [],
    evidence: [],
    earlierRounds: [],
    writtenTest: null,
    instructions: [],
    excludedHunks: [],
    viewed: [],
    comments: [],
    decisions: [],
    cleanedUp: false,
    freedFiles: [],
    budgetOverrides: [],
    incident: null,
  };
}

function spend(task: TaskRecord, agent: string, more: Partial<Cost>, update: Partial<AgentStatus> = {}) {
  const add = (cost: Cost): Cost => ({
    usd: cost.usd === null || more.usd === null ? null : cost.usd + (more.usd ?? 0),
    tokens: cost.tokens + (more.tokens ?? 0),
    toolCalls: cost.toolCalls + (more.toolCalls ?? 0),
    commands: cost.commands + (more.commands ?? 0),
  });
  return {
    cost: add(task.cost),
    agents: task.agents.map((one) => (one.id === agent ? { ...one, ...update, cost: add(one.cost) } : one)),
  };
}
