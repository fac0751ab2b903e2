import type { Command } from 'commander';
import type { Api, Started } from '../../api/client.ts';
import { Conflict } from '../../record/conflict.ts';
import { Failure } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { count, nameSome } from '../../record/text.ts';
import { standingRollbacks } from '../../task/decisions.ts';
import { hunkChoice, workOf } from '../../task/rounds.ts';
import { absentParts, decisionView, outcomeOf } from '../../task/views/task.ts';
import { follow, show } from '../follow.ts';
import { withApi } from '../host.ts';
import { between, repeatable, type RoundOptions, withRoundOptions } from '../options.ts';
import { effectsText } from '../render/task.ts';
import { holdingSignals } from '../signals.ts';
import { answer, choose, personIsThere } from '../terminal.ts';
import { unneededHunks } from '../../task/views/hunks.ts';

interface PartOptions {
  hunk?: string[];
  file?: string[];
}

interface AcceptOptions extends RoundOptions, PartOptions {
  all?: boolean;
  tree?: string;
  override?: string;
  branch?: string;
}

/** A hunk is shown as ID@LINE. */
const partOf = ({ hunk, file }: PartOptions) => ({
  hunks: hunk?.map((shown) => shown.replace(/@\d+$/, '')),
  files: file,
});

const UNDO = {
  accepted: 'rollback',
  rejected: 'reopen',
  'rolled-back': 'accept',
  'rollback-undone': 'rollback',
  reopened: undefined,
} as const;

function report(task: Task): void {
  const last = task.decisions.at(-1)!;
  const { verb, effects } = decisionView(last, task.kind);
  const undo = UNDO[last.type];
  const before = { ...task, decisions: task.decisions.slice(0, -1) };
  const restored = (last.type === 'rollback-undone' && standingRollbacks(before).at(-1)?.hunks) || [];
  const lines = [
    `${verb}: ${task.id}. ${(last.type === 'accepted' ? outcomeOf(task)!.details : effects).join('\n')}`,
    ...absentParts(task),
    effectsText(task),
    undo &&
      task.actions.includes(undo) &&
      `To undo: countersign ${undo} ${task.id}${restored.map((id) => ` --hunk ${id}`).join('')}`,
  ];
  answer(task, lines.filter(Boolean).join('\n'));
}

const toSeeLines = (id: string) => `To see the lines that the task wrote: countersign diff ${id}`;

/** The journal would undo a write that Ctrl-C cut short, but only at the next start. */
async function write(decide: () => Promise<Task>, onConflict: string): Promise<void> {
  try {
    report(await holdingSignals('Finishing the write.', decide));
  } catch (error) {
    if (error instanceof Conflict) error.message += `\n${onConflict}`;
    throw error;
  }
}

async function round(api: Api, start: () => Promise<Started | null>): Promise<Task | undefined> {
  const task = await follow(api, start);
  if (task?.problem)
    throw new Failure(task.problem.kind, task.problem.code, `${task.problem.message} Nothing was accepted.`);
  return task;
}

/** At a terminal, a checkout that has moved on is the person's call. */
async function wantsMergedCheck(api: Api, target: Parameters<Api['previewAccept']>[0]): Promise<boolean> {
  const { movedOn, merged, conflicts } = await api.previewAccept(target);
  if (!movedOn || conflicts.length) return false;
  const touched = merged.length ? `, also in ${nameSome(merged.map(displayPath))}` : '';
  const ways = ['Check the merged tree first', 'Accept now', 'Cancel'];
  const choice = await choose(`The checkout has changed since the checks ran${touched}.`, ways);
  if (choice === 0 || choice === 1) return choice === 0;
  throw new Failure('refused', 'cancelled', 'Cancelled. Nothing was written.');
}

async function accept(api: Api, prefix: string, options: AcceptOptions): Promise<void> {
  const { all, override, branch, budget } = options;
  const shown = await api.show({ id: prefix });
  const { id } = shown;
  const target = { id, ...partOf(options), all, tree: options.tree ?? workOf(shown)?.resultTree };
  const mayAsk = personIsThere() && shown.kind === 'fix' && branch === undefined;
  await round(api, () => api.prepareAccept({ ...target, branch, budget, override }));
  let { tree } = target;
  if (mayAsk && (await wantsMergedCheck(api, { id, tree }))) {
    tree = (await round(api, () => api.recheck({ id, merged: true, budget, override })))?.resultTree ?? undefined;
    await round(api, () => api.prepareAccept({ id, tree }));
  }
  await write(
    () => api.accept({ id, tree, all, override, branch }),
    shown.actions.includes('redo')
      ? `To do the task again on today's checkout: countersign redo ${id}`
      : toSeeLines(id),
  );
}

/** With `confirm` the reason is optional, so a last word that is no finding's id is taken for it. */
function decideFindings(command: 'dismiss' | 'confirm', id: string, words: string[]): Promise<void> {
  const hasReason = words.length > 1 && (command === 'dismiss' || !/^f\d+$/.test(words.at(-1)!));
  const [findings, reason] = hasReason ? [words.slice(0, -1), words.at(-1)] : [words, undefined];
  if (command === 'dismiss' && /^f\d+$/.test(reason ?? 'f0'))
    throw new Failure('usage', 'bad-usage', 'Give the reason last: countersign dismiss ID FINDING… REASON');
  return withApi(async (api) => {
    const task = await api[command]({ id, findings, reason });
    const outcome = `${findings.length > 1 ? 'are' : 'is'} ${command}ed`;
    answer(task, `${findings.join(', ')} ${outcome}. Task ${task.id} is ${task.verdict ?? task.state}.`);
  });
}

async function unneededIn(api: Api, id: string): Promise<string[]> {
  const task = await api.show({ id });
  const hunks = unneededHunks(workOf(task) ?? task);
  if (hunks.length > 0) return hunks;
  throw new Failure('usage', 'unknown-hunk', `No hunk of task ${task.id} was found to be unneeded.`);
}

function withPart(command: Command, verb: string): Command {
  return command
    .addOption(repeatable('--hunk <id>', `${verb} only this hunk`))
    .addOption(repeatable('--file <path>', `${verb} only this file, named from the repository root`));
}

export function addDecideCommands(program: Command): void {
  const accepting = program
    .command('accept <id>')
    .description('merge the change into the working tree, or undo a rollback');
  withPart(withRoundOptions(accepting), 'check anew and accept')
    .option('--all', 'accept the hunks that you left out too')
    .option('--tree <hash>', 'refuse any other result tree')
    .option('--override <reason>', 'accept a change whose verdict is not clear')
    .option('--branch <name>', 'commit to a new branch, and leave the working tree alone')
    .action((id: string, options: AcceptOptions) => withApi((api) => accept(api, id, options), options));

  program
    .command('reject <id>')
    .description('decline the change; the working tree is left alone')
    .option('--reason <text>', 'why, for the record')
    .action((id: string, { reason }: { reason?: string }) =>
      withApi(async (api) => report(await api.reject({ id, reason }))),
    );

  withPart(program.command('rollback <id>').description('undo an accept, keeping your later edits'), 'undo').action(
    (id: string, options: PartOptions) =>
      withApi((api) => write(() => api.rollback({ id, ...partOf(options) }), toSeeLines(id))),
  );

  program
    .command('reopen <id>')
    .description('take back a rejection')
    .action((id: string) => withApi(async (api) => report(await api.reopen({ id }))));

  program
    .command('select <id>')
    .description('leave hunks out of the accept, or take them back in; with none named, all')
    .addOption(repeatable('--hunk <id>', 'this hunk, by the id that countersign show gives it'))
    .addOption(repeatable('--file <path>', 'this file, named from the repository root'))
    .option('--unneeded', 'the hunks that no test needs')
    .option('--leave-out', 'leave them out, rather than take them in')
    .action((id: string, options: PartOptions & { leaveOut?: true; unneeded?: true }) =>
      withApi(async (api) => {
        const hunk = options.unneeded ? [...(options.hunk ?? []), ...(await unneededIn(api, id))] : options.hunk;
        const task = await api.selectHunks({ id, ...partOf({ ...options, hunk }), chosen: !options.leaveOut });
        const { chosen, excluded } = hunkChoice(task);
        answer(task, `${chosen.length} of ${count(chosen.length + excluded.length, 'hunk')} chosen.`);
      }),
    );

  program
    .command('choose <id>')
    .description("go back to an earlier round's result")
    .argument('<round>', 'its number', between(1, 2 ** 31))
    .action((id: string, number: number) =>
      withApi(async (api) => show(api, await api.chooseRound({ id, round: number }))),
    );

  program
    .command('dismiss <id> <findings...>')
    .usage('<id> <finding...> <reason>')
    .description('close findings, with a reason that is recorded')
    .action((id: string, words: string[]) => decideFindings('dismiss', id, words));

  program
    .command('confirm <id> <findings...>')
    .usage('<id> <finding...> [reason]')
    .description('record that you agree with findings')
    .action((id: string, words: string[]) => decideFindings('confirm', id, words));
}
