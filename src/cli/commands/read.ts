import type { Command } from 'commander';
import { formatUsd } from '../../record/budget.ts';
import { count, shorten } from '../../record/text.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import { paintPatch, paintTask } from '../colour.ts';
import { EXIT } from '../exit-status.ts';
import { withSupervisor } from '../host.ts';
import { maskedFile, maskedPatch } from '../render/masked-diff.ts';
import { table } from '../render/table.ts';
import { labelsOf, renderTask } from '../render/task.ts';
import { answer, tell, wantsJson } from '../terminal.ts';

const EVIDENCE_LINES = 2000;

async function list(supervisor: Supervisor): Promise<void> {
  const { tasks, damaged } = await supervisor.list();
  for (const { id, message } of damaged) tell(`Task ${id} cannot be read. ${message}`);
  const rows = tasks.map((task) => {
    const goal = [...labelsOf(task).map((label) => `[${label}]`), shorten(task.brief.goal, 60)].join(' ');
    return [task.id, task.kind, task.state, task.verdict ?? '', formatUsd(task.cost.usd), goal];
  });
  answer(
    tasks,
    rows.length
      ? table([['ID', 'KIND', 'STATE', 'VERDICT', 'COST', 'GOAL'], ...rows])
      : 'No tasks yet. Start one with countersign run or countersign review.',
  );
}

async function show(
  supervisor: Supervisor,
  id: string,
  { evidence, from }: { evidence?: string; from?: string },
): Promise<void> {
  const task = await supervisor.show(id);
  if (evidence === undefined) return answer(task, wantsJson() ? '' : await renderTask(supervisor, task), paintTask);
  const page = await supervisor.evidence(id, evidence, {
    firstLine: Math.trunc(Number(from)) || undefined,
    count: EVIDENCE_LINES,
  });
  const stored = task.evidence.find((one) => one.id === evidence);
  if (stored?.elsewhere) tell(`${evidence} was made elsewhere, and came in a bundle.`);
  if (stored?.stale) tell(`${evidence} is stale: it was made for another tree than the task's latest.`);
  answer({ ...stored, ...page }, page.lines.join('\n'));
  const next = page.firstLine + page.lines.length;
  if (next <= page.lastLineOfAll) tell(`The last line is ${page.lastLineOfAll}. To go on, add --from ${next}`);
}

interface DiffOptions {
  sinceLast?: true;
  raw?: true;
}

async function diff(supervisor: Supervisor, id: string, { raw, ...which }: DiffOptions): Promise<void> {
  if (wantsJson()) {
    const files = await supervisor.diff(id, which);
    return answer(
      { ...(await supervisor.show(id)), files: raw ? files : await Promise.all(files.map(maskedFile)) },
      '',
    );
  }
  const exact = await supervisor.patch(id, which);
  const patch = raw ? Buffer.from(exact) : await maskedPatch(exact);
  if (!patch.equals(exact)) tell('Secrets in this patch are masked. To apply it, print it with --raw.');
  // A pipe gets the bytes, which `git apply` takes.
  if (process.stdout.isTTY) answer(null, patch.toString().replaceAll('\r\n', '\n').replace(/\n$/, ''), paintPatch);
  else process.stdout.write(patch);
}

async function log(
  supervisor: Supervisor,
  id: string | undefined,
  { verify, jsonl }: { verify?: boolean; jsonl?: boolean },
): Promise<void> {
  if (verify) {
    const tasks = await supervisor.verify(id);
    const ok = tasks.every((task) => task.ok);
    answer(
      { ok, tasks },
      table(tasks.map((task) => [task.id, task.ok ? 'intact' : 'DAMAGED', task.message])) || 'No tasks yet.',
    );
    if (!ok) process.exitCode = EXIT.refused;
  } else if (wantsJson()) {
    const entries: unknown[] = [];
    for await (const line of supervisor.auditLog(id)) entries.push(JSON.parse(line));
    answer(entries, '');
  } else if (jsonl) {
    for await (const line of supervisor.auditLog(id)) process.stdout.write(`${line}\n`);
  } else if (id === undefined) {
    await overview(supervisor);
  } else {
    answer(null, table((await supervisor.activity(id)).map(({ at, who, text }) => [at, who, text])));
  }
}

async function overview(supervisor: Supervisor, jsonl = false): Promise<void> {
  const { rows, totals } = await supervisor.overview();
  if (jsonl && !wantsJson()) return void process.stdout.write(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const unpriced = totals.unpriced ? ` and ${totals.unpriced} unpriced` : '';
  const text = table([
    ['ID', 'STATE', 'COST', 'DENIALS', 'OVERRIDES', 'ROLLBACKS', 'OWNER', 'ACCEPTED BY'],
    ...rows.map((row) => {
      const state = row.state + (row.incident ? ', incident' : '') + (row.sandboxed === false ? ', Not sandboxed' : '');
      return [
        row.id,
        state,
        formatUsd(row.usd),
        row.denials,
        row.overrides,
        row.rollbacks,
        row.owner,
        row.acceptedBy ?? '',
      ];
    }),
    [
      count(totals.tasks, 'task'),
      '',
      formatUsd(totals.usd) + unpriced,
      totals.denials,
      totals.overrides,
      totals.rollbacks,
    ],
  ]);
  answer({ rows, totals }, text);
}

export function addReadCommands(program: Command): void {
  program
    .command('list')
    .description("list this repository's tasks")
    .action(() => withSupervisor(list));

  program
    .command('show <id>')
    .description("show a task's verdict, and its findings beside their evidence")
    .option('--evidence <id>', 'print one piece of evidence, such as a log')
    .option('--from <line>', 'with --evidence: the first line to print')
    .action((id: string, options: { evidence?: string; from?: string }) =>
      withSupervisor((supervisor) => show(supervisor, id, options)),
    );

  program
    .command('diff <id>')
    .description("print a task's change as a patch")
    .option('--since-last', 'only what changed since the round before')
    .option('--raw', 'do not mask secrets')
    .action((id: string, which: DiffOptions) => withSupervisor((supervisor) => diff(supervisor, id, which)));

  program
    .command('log [id]')
    .description("print a task's timeline, or with no id the overview")
    .option('--verify', 'check the hash chain and the stored texts')
    .option('--jsonl', 'export every event as JSON Lines')
    .action((id: string | undefined, options: { verify?: boolean; jsonl?: boolean }) =>
      withSupervisor((supervisor) => log(supervisor, id, options)),
    );

  program
    .command('overview')
    .description('show cost, denials, overrides and rollbacks across tasks')
    .option('--jsonl', 'export one JSON line for each task')
    .action(({ jsonl }: { jsonl?: boolean }) => withSupervisor((supervisor) => overview(supervisor, jsonl)));
}
