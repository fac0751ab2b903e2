import { type Command, Option } from 'commander';
import { formatUsd } from '../../record/budget.ts';
import { count, shorten } from '../../record/text.ts';
import { type Api, auditLines } from '../../api/client.ts';
import { EXIT } from '../exit-status.ts';
import { withApi } from '../host.ts';
import { indent, table } from '../render/table.ts';
import { answer, wantsJson } from '../terminal.ts';
import type { OverviewFilter } from '../../record/overview.ts';
import { Verdict } from '../../record/verdict.ts';
import { historyOf, totalCostText } from '../../task/views/overview.ts';
import { nameOf } from '../../task/views/text.ts';

async function log(
  api: Api,
  id: string | undefined,
  { verify, jsonl }: { verify?: boolean; jsonl?: boolean },
): Promise<void> {
  if (verify) {
    const tasks = await api.verify({ id });
    const ok = tasks.every((task) => task.ok);
    answer(
      { ok, tasks },
      table(tasks.map((task) => [task.id, task.ok ? 'intact' : 'DAMAGED', task.message])) || 'No tasks yet.',
    );
    if (!ok) process.exitCode = EXIT.refused;
  } else if (wantsJson()) {
    const entries: unknown[] = [];
    for await (const line of auditLines(api, id)) entries.push(JSON.parse(line));
    answer(entries, '');
  } else if (jsonl) {
    for await (const line of auditLines(api, id)) process.stdout.write(`${line}\n`);
  } else if (id === undefined) {
    await overview(api);
  } else {
    answer(null, table((await api.activity({ id })).map(({ at, who, text }) => [at, who, text])));
  }
}

async function overview(api: Api, { jsonl, ...filter }: OverviewFilter & { jsonl?: boolean } = {}): Promise<void> {
  const { rows, totals } = await api.overview(filter);
  if (jsonl && !wantsJson()) return void process.stdout.write(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const lines = table([
    ['ID', 'STATE', 'VERDICT', 'COST', 'DENIALS', 'OVERRIDES', 'ROLLBACKS', 'OWNER', 'GOAL'],
    ...rows.map((row) => [
      row.id,
      row.state + (row.incident ? ', incident' : '') + (row.sandboxed === false ? ', Not sandboxed' : ''),
      row.verdict ?? '',
      formatUsd(row.usd),
      row.denials,
      row.overrides,
      row.rollbacks,
      nameOf(row.owner),
      shorten(row.goal, 50),
    ]),
  ]).split('\n');
  const history = rows.map((row) => table(historyOf(row).map(({ at, text }) => [localTime(at), text])));
  const sums = [
    count(totals.tasks, 'task'),
    `cost ${totalCostText(totals)}`,
    count(totals.denials, 'denial'),
    count(totals.overrides, 'override'),
    count(totals.rollbacks, 'rollback'),
  ];
  const body = lines.flatMap((line, at) => [line, indent(history[at - 1] ?? '', 7)]).filter(Boolean);
  const end = `${sums.join(' · ')}${rows.length > 0 ? '\nTo open one: countersign show ID' : ''}`;
  answer({ rows, totals }, rows.length > 0 ? `${body.join('\n')}\n\n${end}` : 'No task fits.');
}

/** Sweden writes times as ISO 8601 does. */
const localTime = (at: string) => new Date(at).toLocaleString('sv').slice(0, 16);

export function addLogCommands(program: Command): void {
  program
    .command('log [id]')
    .description("print a task's timeline, or with no id the overview")
    .option('--verify', 'check the hash chain and the stored texts')
    .option('--jsonl', 'export every event as JSON Lines')
    .action((id: string | undefined, options: { verify?: boolean; jsonl?: boolean }) =>
      withApi((api) => log(api, id, options)),
    );

  program
    .command('overview')
    .description('show who decided what, on which verdict, why, and at what cost')
    .option('--person <name>', 'only tasks that this person started, decided or overrode')
    .option('--since <date>', 'only from this day on, as YYYY-MM-DD')
    .option('--until <date>', 'only up to and with this day')
    .addOption(new Option('--verdict <verdict>', 'only tasks with this verdict').choices(Verdict.options))
    .option('--overridden', 'only tasks with an override')
    .option('--jsonl', 'export one JSON line for each task')
    .action((options: OverviewFilter & { jsonl?: boolean }) => withApi((api) => overview(api, options)));
}
