/** What may be done to a task now, and why not. The core enforces it, and every button, menu and hint comes from it. */
import { Failure } from '../record/failure.ts';
import { accountsOf, awaitsChallenge, type Finding } from '../record/finding.ts';
import { unmarkedFailures } from '../record/local-setup.ts';
import { type Action, isRunning, type TaskRecord, type TaskState } from '../record/task.ts';
import { containsMask, nameSome } from '../record/text.ts';
import { journalOfAccept, standingDecision, standingRollbacks } from './decisions.ts';
import { hunkChoice, otherResults, workOf } from './rounds.ts';
import { canResumeAudit } from './state/audit-report.ts';
import { displayPath } from '../record/path.ts';
import { TESTER } from '../record/independent-test.ts';

type Refusal = [code: string, message: string];
type Rule = (task: TaskRecord) => Refusal | false | undefined;

const SITUATIONS: Partial<Record<TaskState, string>> = {
  'awaiting-decision': 'it is still waiting for your decision',
  interrupted: 'it was interrupted. Resume it, or recheck the work that it left',
  'no-change': 'it changed nothing',
  failed: 'it failed before it had a change',
  accepted: 'it is already accepted',
  rejected: 'it is rejected. Reopen it first',
  'rolled-back': 'it was rolled back already',
};

const WITH_CHANGE: TaskState[] = ['awaiting-decision', 'rolled-back'];
const ENDED: TaskState[] = [...WITH_CHANGE, 'failed', 'no-change'];
const UNDECIDED: TaskState[] = [...ENDED, 'interrupted'];
const REVIEWED: TaskState[] = ['awaiting-decision', 'accepted', 'rejected'];

export const kindOf = ({ kind }: Pick<TaskRecord, 'kind'>) => (kind === 'audit' ? 'an audit' : `a ${kind}`);

const all =
  (...rules: Rule[]): Rule =>
  (task) =>
    rules.reduce<ReturnType<Rule>>((first, rule) => first || rule(task), undefined);

/** `done` completes "Task k3f9 cannot be …". */
const inState =
  (done: string, allowed: TaskState[]): Rule =>
  ({ id, state }) =>
    !allowed.includes(state) && [
      'wrong-state',
      `Task ${id} cannot be ${done}: ${SITUATIONS[state] ?? 'it is still running'}.`,
    ];

/** `lack` completes "Task k3f9 …". */
const needs =
  (holds: (task: TaskRecord) => unknown, code: string, lack: string): Rule =>
  (task) =>
    !holds(task) && [code, `Task ${task.id} ${lack}`];

const hasTrees: Rule = ({ id, cleanedUp }) =>
  cleanedUp && ['cleaned-up', `Clean-up has freed the change of task ${id}. Start a new task.`];
/** For what would run on the task's own trees. */
const hasAllFiles: Rule = ({ id, freedFiles }) =>
  freedFiles.length > 0 && [
    'files-freed',
    `Task ${id} is old, and its version of ${nameSome(freedFiles.map(displayPath))} has been freed. Recheck it first, which takes today's checkout.`,
  ];

const madeHere = needs(({ bundle }) => !bundle, 'from-bundle', 'is from a bundle. Rerun it, and go on from the rerun.');
const hasFindings = needs(({ findings }) => findings.length, 'unknown-finding', 'has no findings.');

const isFix =
  (advice = ''): Rule =>
  (task) =>
    task.kind !== 'fix' && [
      'not-a-fix',
      `Task ${task.id} is ${kindOf(task)}, so it has no work of an implementer to take up.${advice}`,
    ];

const hasOwnChange: Rule = (task) =>
  task.kind !== 'fix' && [
    'not-a-fix',
    `Task ${task.id} is ${kindOf(task)}, which writes nothing, so there is nothing to choose.`,
  ];

const unmasked =
  (commandsOf: (brief: TaskRecord['brief']) => string[]): Rule =>
  ({ id, brief }) =>
    commandsOf(brief).some(containsMask) && [
      'masked-command',
      `A command of task ${id} held a secret, which was not stored. Start a new task.`,
    ];
const canCheck = unmasked(({ checks }) => checks);
const canImplement = all(
  canCheck,
  unmasked(({ agent }) => (agent ? [agent.command] : [])),
);

/** A round that changed nothing leaves the change of the one before it to decide on. */
const hasChange =
  (done: string): Rule =>
  (task) =>
    inState(done, task.kind === 'fix' && workOf(task) ? ENDED : WITH_CHANGE)(task);

const resumeAudit = all(
  inState('resumed', ['awaiting-decision', 'interrupted', 'failed']),
  hasTrees,
  hasAllFiles,
  canCheck,
  (task) =>
    !(task.baseTree && canResumeAudit(task)) && [
      'nothing-to-retry',
      `Audit ${task.id} has no work left. Start a new one: it reads only what has changed.`,
    ],
);

const rerun = all(
  needs(({ bundle }) => bundle, 'not-a-bundle', 'is not from a bundle. Recheck it instead.'),
  inState('rerun', REVIEWED),
  hasTrees,
  needs(({ files }) => files.length, 'no-change', 'is a bundle that holds no change. Start an audit here.'),
);

const canRetry = all(
  madeHere,
  (task) => isWhole(task),
  inState('retried', [...WITH_CHANGE, 'interrupted']),
  canCheck,
  needs(({ lenses }) => lenses.length, 'nothing-to-retry', 'broke off before its review began. Recheck it.'),
);

const rollback: Rule = (task) => {
  if (journalOfAccept(task)) return undefined;
  const decision = standingDecision(task);
  const why =
    decision?.type === 'accepted' && decision.branch
      ? `it went to the branch ${decision.branch.name}. Delete that branch to undo it`
      : `approving ${kindOf(task)} writes nothing`;
  return ['nothing-written', `Task ${task.id} has nothing to roll back: ${why}.`];
};

const rollbackOfTurn = all(
  inState('rolled back', ['awaiting-decision', 'accepted', 'interrupted']),
  needs(({ files }) => files.length, 'no-change', 'broke off before its change was recorded.'),
);

/** Another round would open the task again, and its change would seem to be in the checkout. */
const isWhole: Rule = (task) =>
  task.turn !== null &&
  (hasAllFiles(task) ||
    (standingRollbacks(task).length > 0 && [
      'wrong-state',
      `Task ${task.id} is rolled back, whole or in part. Undo that first, or review your changes as they are.`,
    ]));

const isChosen = needs(
  (task) => task.kind !== 'fix' || hunkChoice(task).chosen.length,
  'nothing-chosen',
  'has all its hunks left out. Choose some.',
);

const RULES: Record<Action, Rule> = {
  answer: needs(({ questions }) => questions.length, 'no-question', 'is not waiting for an answer.'),
  note: all(
    ({ id, implementer }) =>
      implementer?.exit !== null && [
        'wrong-state',
        `The implementer of task ${id} is not at work. Send the change back with a note instead.`,
      ],
    ({ brief }) =>
      brief.agent && [
        'outside-agent',
        'An outside agent cannot be told anything while it works. Stop it, then resume it with a note.',
      ],
  ),
  stop: needs(isRunning, 'wrong-state', 'is not running.'),
  accept: (task) => (undoesPartialRollback(task) ? undefined : all(hasChange('accepted'), isChosen)(task)),
  reject: all(
    needs(
      ({ turn }) => !turn,
      'wrong-state',
      'is a turn, whose change is in your checkout already. Roll it back instead.',
    ),
    inState('rejected', UNDECIDED),
  ),
  reopen: all(inState('reopened', ['rejected']), hasTrees),
  rollback: (task) => (task.turn ? rollbackOfTurn : all(inState('rolled back', ['accepted']), rollback))(task),
  select: all(hasOwnChange, hasChange('accepted in part or to a branch')),
  choose: all(
    hasOwnChange,
    inState('set to another round', ENDED),
    needs((task) => otherResults(task).length, 'unknown-round', 'has no other result to choose.'),
  ),
  'send-back': (task) =>
    task.kind === 'fix'
      ? all(inState('sent back', WITH_CHANGE), canImplement)(task)
      : all(
          madeHere,
          inState('sent back', REVIEWED),
          hasTrees,
          canCheck,
          needs(({ files, audit }) => files.length || audit, 'no-change', 'has no change to send back.'),
        )(task),
  'add-test': all(
    madeHere,
    inState('given a test', WITH_CHANGE),
    isFix(' Send a finding back with its test, or copy the test from its evidence.'),
    canCheck,
    needs(
      (task) => task.findings.some(isReproduced) || independentTestToAdd(task),
      'not-reproduced',
      'has no finding that a test reproduces, and no independent test to add.',
    ),
  ),
  resume: (task) =>
    (task.kind === 'audit' ? resumeAudit : all(madeHere, inState('run again', UNDECIDED), isFix(), canImplement))(task),
  redo: all(madeHere, inState('run again', UNDECIDED), isFix(), canImplement),
  recheck(task) {
    if (task.bundle || task.kind === 'audit') return (task.bundle ? rerun : resumeAudit)(task);
    const hasInput = needs(
      ({ kind, source, resultTree }) => kind === 'fix' || source || resultTree,
      'no-change',
      'broke off before it had a change. Start a new review.',
    );
    return all(inState('run again', UNDECIDED), canCheck, hasInput)(task);
  },
  retry: (task) =>
    (task.kind === 'audit'
      ? resumeAudit
      : all(
          canRetry,
          needs(
            (one) => unfinishedLenses(one).length,
            'nothing-to-retry',
            'has no unfinished lens. To review it afresh, recheck it.',
          ),
        ))(task),
  rerun,
  review: all(
    needs(({ turn }) => turn, 'not-a-turn', 'is no turn of a connected agent.'),
    inState('reviewed', [...REVIEWED, 'interrupted']),
    needs(({ files }) => files.length, 'no-change', 'has no change to review.'),
    hasAllFiles,
  ),
  dismiss: hasFindings,
  confirm: hasFindings,
  ask: all(
    madeHere,
    hasTrees,
    needs((task) => !isRunning(task), 'wrong-state', 'is still running. Ask when it has ended.'),
    needs(
      ({ replay }) => !replay,
      'no-replay',
      'is a replay, which has no model to answer. Set one up, and start a task.',
    ),
    needs(
      ({ findings }) => findings.some(isByModel),
      'no-model-lens',
      'has no finding of a model lens, so there is no model to ask.',
    ),
  ),
  comment: () => undefined,
  attest: needs(({ resultTree }) => resultTree, 'wrong-state', 'has no change yet.'),
  'mark-known': all(
    madeHere,
    inState('given a known failure', WITH_CHANGE),
    needs(
      (task) => unmarkedFailures(task).length,
      'no-old-failure',
      'has no unmarked test that fails before the change too.',
    ),
  ),
  incident: () => undefined,
  export: needs((task) => !isRunning(task), 'wrong-state', 'is still running. Export it when it has ended.'),
};

for (const action of ['select', 'send-back', 'add-test', 'resume', 'retry', 'ask', 'choose'] as const)
  RULES[action] = all(RULES[action], hasAllFiles);

for (const action of ['recheck', 'send-back', 'mark-known'] as const) RULES[action] = all(RULES[action], isWhole);

export const ACTIONS = Object.keys(RULES) as Action[];

/** All that Restricted Mode leaves. */
export const READING_ACTIONS: Action[] = ['export'];

export function actionsOf(task: TaskRecord): Action[] {
  return ACTIONS.filter((action) => !RULES[action](task));
}

function failureOf(refusal: ReturnType<Rule>): Failure | undefined {
  if (!refusal) return undefined;
  return new Failure(
    ['not-a-bundle', 'not-a-turn', 'unknown-finding'].includes(refusal[0]) ? 'usage' : 'refused',
    ...refusal,
  );
}

function enforce(refusal: ReturnType<Rule>): void {
  const failure = failureOf(refusal);
  if (failure) throw failure;
}

export const refusalOf = (task: TaskRecord, action: Action) => failureOf(RULES[action](task));

/** Throws the reason why not. */
export function requireAction(task: TaskRecord, action: Action): void {
  enforce(RULES[action](task));
}

export function requireTrees(task: TaskRecord): void {
  enforce(hasTrees(task));
}

export const isReproduced = ({ challenge }: Finding) => challenge?.reproduction?.holds === true;
export const isByModel = (finding: Finding) =>
  accountsOf(finding).some(({ model, lens }) => model !== undefined && lens !== TESTER);

/** The independent test's path, if it ran in this round and is not part of the change. */
export function independentTestToAdd({ independentTest, files }: TaskRecord): string | undefined {
  const path = independentTest?.outcome === 'none' ? undefined : independentTest?.trial?.path;
  return files.some((file) => file.path === path) ? undefined : path;
}

export const undoesPartialRollback = (task: TaskRecord) =>
  (task.state === 'accepted' || task.turn !== null) && standingRollbacks(task).length > 0;

/** `challenger` stands for the unfinished challenges. */
export function unfinishedLenses({ lenses, findings }: TaskRecord): string[] {
  const unfinished = lenses.filter(({ status }) => status === 'incomplete').map(({ id }) => id);
  return [...unfinished, ...(findings.some(awaitsChallenge) ? ['challenger'] : [])];
}

/** The lenses that `retry` can be given by name. A model lens may see more once the person has answered its request. */
export function retriableLenses(task: TaskRecord): string[] {
  if (task.kind === 'audit' || canRetry(task)) return [];
  const paid = task.lenses.filter(({ usesModel, skipped }) => usesModel && !skipped).map(({ id }) => id);
  return [...new Set([...unfinishedLenses(task), ...paid])];
}

/** Throws the reason why these lenses cannot run again. With none named, those that did not finish. */
export function requireRetriable(task: TaskRecord, named: string[]): string[] {
  if (named.length === 0) {
    requireAction(task, 'retry');
    return unfinishedLenses(task);
  }
  enforce(canRetry(task));
  const possible = retriableLenses(task);
  const wrong = named.find((id) => !possible.includes(id));
  enforce(
    wrong !== undefined && [
      'nothing-to-retry',
      `"${wrong}" cannot be retried in task ${task.id}. These can: ${possible.join(', ') || 'none'}.`,
    ],
  );
  return [...new Set(named)];
}
