import type { Command } from 'commander';
import { Conflict } from '../../record/conflict.ts';
import { Failure } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { count, nameSome } from '../../record/text.ts';
import type { Again, Supervisor } from '../../supervisor/supervisor.ts';
import { follow } from '../follow.ts';
import { withSupervisor } from '../host.ts';
import { repeatable, type RoundOptions, withRoundOptions } from '../options.ts';
import { nextSteps } from '../render/advice.ts';
import { effectsText } from '../render/task.ts';
import { holdingSignals } from '../signals.ts';
import { answer, choose, personIsThere, tell } from '../terminal.ts';

interface AcceptOptions extends RoundOptions {
  hunk?: string[];
  file?: string[];
  tree?: string;
  override?: string;
  branch?: string;
}

function outcomeOf({ id, decisions }: Task): string {
  const last = decisions.at(-1)!;
  const verb = {
    accepted: 'Accepted',
    rejected: 'Rejected',
    reopened: 'Reopened',
    'rolled-back': 'Rolled back',
    'rollback-undone': 'Undid the rollback of',
  }[last.type];
  if (last.type === 'accepted' && last.branch)
    return `${verb} ${id} as commit ${last.branch.commit.slice(0, 12)} on the new branch ${last.branch.name}. The checkout is untouched.`;
  if (!('written' in last) || !last.written) return `${verb} ${id}. The checkout is untouched.`;
  const { paths, merged } = last.written;
  const merge = merged.length
    ? `\nThe checkout had moved on, so this was merged with your edits to ${nameSome(merged.map(displayPath), 20)}. No check has run on the merge.`
    : '';
  return `${verb} ${id}: wrote ${count(paths.length, 'file')}.${merge}`;
}

function report(task: Task): void {
  const next = task.state === 'awaiting-decision' ? [] : nextSteps(task).map((step) => `To undo: countersign ${step}`);
  answer(task, [outcomeOf(task), effectsText(task), ...next].filter(Boolean).join('\n'));
}

/** The journal would undo a write that Ctrl-C cut short, but only at the next start. */
async function write(decide: () => Promise<Task>): Promise<void> {
  report(await holdingSignals('Finishing the write.', decide));
}

/** Chosen hunks are a new tree, which gets checks and a review of its own before it can be accepted. */
async function chosenChange(supervisor: Supervisor, task: Task, options: AcceptOptions): Promise<Task> {
  const { hunk = [], file: files = [], tree } = options;
  // A hunk is shown as ID@LINE.
  const hunks = hunk.map((shown) => shown.replace(/@\d+$/, ''));
  const { id, origin, resultTree, state } = task;
  if (!hunks.length && !files.length) {
    if (origin !== 'subset' || tree !== undefined || state !== 'awaiting-decision') return task;
    const ways = `To accept those, add --tree ${resultTree}. For the whole change, first run: countersign recheck ${id}`;
    throw new Failure('refused', 'subset-pending', `The latest round of task ${id} holds only chosen hunks. ${ways}`);
  }
  if (
    tree !== undefined &&
    ![task, ...task.earlierRounds].some((round) => round.resultTree === tree && round.baseTree === task.baseTree)
  ) {
    throw new Failure(
      'refused',
      'other-tree',
      `The result of task ${id} is ${resultTree}, not ${tree}. Review it again.`,
    );
  }
  if ((await supervisor.subsetTree(id, { hunks, files })) === resultTree && state === 'awaiting-decision') return task;
  return round(supervisor, id, { origin: 'subset', hunks, files, budget: options.budget });
}

async function round(supervisor: Supervisor, id: string, how: Again): Promise<Task> {
  const task = await follow(supervisor, () => supervisor.again(id, how));
  if (task.problem)
    throw new Failure(task.problem.kind, task.problem.code, `${task.problem.message} Nothing was accepted.`);
  return task;
}

/** At a terminal, a checkout that has moved on is the person's call. */
async function offerMergedCheck(supervisor: Supervisor, task: Task): Promise<Task> {
  if (!personIsThere() || task.kind !== 'fix' || task.state !== 'awaiting-decision') return task;
  const { movedOn, merged, conflicts } = await supervisor.preview(task.id);
  if (!movedOn || conflicts.length) return task;
  const touched = merged.length ? `, also in ${nameSome(merged.map(displayPath))}` : '';
  const choice = await choose(`The checkout has changed since the checks ran${touched}.`, [
    'Check the merged tree first',
    'Accept now',
    'Cancel',
  ]);
  if (choice === 0) return round(supervisor, task.id, { origin: 'merged' });
  if (choice === 1) return task;
  throw new Failure('refused', 'cancelled', 'Cancelled. Nothing was written.');
}

async function accept(supervisor: Supervisor, id: string, options: AcceptOptions): Promise<void> {
  const { override, branch } = options;
  const shown = await supervisor.show(id);
  const chosen = await chosenChange(supervisor, shown, options);
  const task = branch === undefined ? await offerMergedCheck(supervisor, chosen) : chosen;
  const pinned = task === shown && !options.hunk && !options.file ? options.tree : undefined;
  try {
    const tree = pinned ?? task.resultTree ?? undefined;
    await write(() => supervisor.accept(task.id, { tree, override, branch }));
  } catch (error) {
    if (error instanceof Conflict) tell(`To do the task again on today's checkout: countersign redo ${task.id}`);
    throw error;
  }
}

async function rollback(supervisor: Supervisor, id: string): Promise<void> {
  try {
    await write(() => supervisor.rollback(id));
  } catch (error) {
    if (error instanceof Conflict) tell(`To see the lines that the task wrote: countersign diff ${id}`);
    throw error;
  }
}

export function addDecideCommands(program: Command): void {
  withRoundOptions(
    program.command('accept <id>').description('merge the change into the working tree, or undo a rollback'),
  )
    .addOption(repeatable('--hunk <id>', 'accept only this hunk, after checking the chosen ones anew'))
    .addOption(repeatable('--file <path>', 'accept only this file, named from the repository root'))
    .option('--tree <hash>', 'refuse any other result tree')
    .option('--override <reason>', 'accept a change whose verdict is not clear')
    .option('--branch <name>', 'commit to a new branch, and leave the working tree alone')
    .action((id: string, options: AcceptOptions) =>
      withSupervisor((supervisor) => accept(supervisor, id, options), options),
    );

  program
    .command('reject <id>')
    .description('decline the change; the working tree is left alone')
    .option('--reason <text>', 'why, for the record')
    .action((id: string, { reason }: { reason?: string }) =>
      withSupervisor(async (supervisor) => report(await supervisor.reject(id, reason))),
    );

  program
    .command('rollback <id>')
    .description('undo an accept, keeping your later edits')
    .action((id: string) => withSupervisor((supervisor) => rollback(supervisor, id)));

  program
    .command('reopen <id>')
    .description('take back a rejection')
    .action((id: string) => withSupervisor(async (supervisor) => report(await supervisor.reopen(id))));

  for (const [name, decision, description] of [
    ['dismiss <id> <finding> <reason>', 'dismissed', 'close a finding, with a reason that is recorded'],
    ['confirm <id> <finding> [reason]', 'confirmed', 'record that you agree with a finding'],
  ] as const) {
    program
      .command(name)
      .description(description)
      .action((id: string, finding: string, reason: string | undefined) =>
        withSupervisor(async (supervisor) => {
          const task = await supervisor.decideFinding(id, finding, decision, reason ?? '');
          answer(task, `${finding} is ${decision}. Task ${task.id} is ${task.verdict ?? task.state}.`);
        }),
      );
  }
}
