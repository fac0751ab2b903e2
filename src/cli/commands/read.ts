import type { Command } from 'commander';
import { formatUsd } from '../../record/budget.ts';
import { shorten } from '../../record/text.ts';
import type { Api } from '../../api/client.ts';
import { byConversation, labelsOf, titleOf } from '../../task/views/task.ts';
import { paintPatch } from '../colour.ts';
import { show as showTask } from '../follow.ts';
import { withApi } from '../host.ts';
import { between } from '../options.ts';
import { table } from '../render/table.ts';
import { answer, tell, wantsJson } from '../terminal.ts';
import { HOST_TITLES } from '../../record/turn.ts';

const EVIDENCE_LINES = 2000;

async function list(api: Api): Promise<void> {
  const { tasks, damaged } = await api.list();
  for (const { id, message } of damaged) tell(`Task ${id} cannot be read. ${message}`);
  for (const { host, startedAt } of await api.unfinishedTurns())
    tell(
      `${HOST_TITLES[host]} began a turn at ${startedAt.slice(0, 16).replace('T', ' ')} UTC. If you interrupted it, record it with: countersign end-turn`,
    );
  const rows = byConversation(tasks)
    .flat()
    .map((task) => {
      const labels = [
        ...(task.turn ? [`${task.turn.host} ${task.turn.conversation.slice(-4)}`.trim()] : []),
        ...labelsOf(task),
      ];
      const goal = [...labels.map((label) => `[${label}]`), shorten(titleOf(task), 60)].join(' ');
      const state = task.state === 'failed' && task.stopRequested ? 'stopped' : task.state;
      return [task.id, task.kind, state, task.verdict ?? '', formatUsd(task.cost.usd), goal];
    });
  answer(
    tasks,
    rows.length
      ? table([['ID', 'KIND', 'STATE', 'VERDICT', 'COST', 'GOAL'], ...rows]).replace(/.+/g, (row) =>
          shorten(row, process.stdout.columns || Infinity),
        )
      : 'No tasks yet. Start one with countersign review, connect or run.',
  );
}

async function show(api: Api, id: string, { evidence, from }: { evidence?: string; from?: number }): Promise<void> {
  const task = await api.show({ id });
  if (evidence === undefined) return showTask(api, task);
  const page = await api.evidence({ id, evidence, firstLine: from || undefined, count: EVIDENCE_LINES });
  const stored = task.evidence.find((one) => one.id === evidence);
  if (stored?.elsewhere) tell(`${evidence} was made elsewhere, and came in a bundle.`);
  if (stored?.stale)
    tell(
      `${evidence} is stale: it was made for other files than those of ${task.stale ? 'today' : "the task's current round"}.`,
    );
  answer({ ...stored, ...page }, page.lines.join('\n'));
  const next = page.firstLine + page.lines.length;
  if (next <= page.lastLineOfAll) tell(`The last line is ${page.lastLineOfAll}. To go on, add --from ${next}`);
}

interface DiffOptions {
  round?: number;
  sinceLast?: true;
  raw?: true;
}

async function diff(api: Api, id: string, { raw, ...which }: DiffOptions): Promise<void> {
  if (wantsJson()) {
    const files = await api.diff({ id, ...which, masked: !raw });
    return answer({ ...(await api.show({ id })), files }, '');
  }
  const exact = await api.patch({ id, ...which });
  const patch = Buffer.from(raw ? exact : await api.patch({ id, ...which, masked: true }));
  if (!patch.equals(exact)) tell('Secrets in this patch are masked. To apply it, print it with --raw.');
  // A pipe gets the bytes, which `git apply` takes.
  if (process.stdout.isTTY) answer(null, patch.toString().replaceAll('\r\n', '\n').replace(/\n$/, ''), paintPatch);
  else process.stdout.write(patch);
}

export function addReadCommands(program: Command): void {
  program
    .command('list')
    .description("list this repository's tasks")
    .action(() => withApi(list));

  program
    .command('show <id> [evidence]')
    .description("show a task's verdict, and its findings beside their evidence")
    .option('--evidence <id>', 'print one piece of evidence, such as a log; it can also follow the id')
    .option('--from <line>', 'the first line of the evidence to print', between(0, 2 ** 31))
    .action((id: string, evidence: string | undefined, options: { evidence?: string; from?: number }) =>
      withApi((api) => show(api, id, { evidence, ...options })),
    );

  program
    .command('diff <id>')
    .description("print a task's change as a patch")
    .option('--round <number>', 'of this round, and not the current one', between(1, 2 ** 31))
    .option('--since-last', 'only what changed since the round before')
    .option('--raw', 'do not mask secrets')
    .action((id: string, which: DiffOptions) => withApi((api) => diff(api, id, which)));
}
