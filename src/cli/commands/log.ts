import type { Command } from 'commander';
import { formatUsd } from '../../record/budget.ts';
import { count } from '../../record/text.ts';
import { type Api, auditLines } from '../../api/client.ts';
import { EXIT } from '../exit-status.ts';
import { withApi } from '../host.ts';
import { table } from '../render/table.ts';
import { answer, wantsJson } from '../terminal.ts';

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

async function overview(api: Api, jsonl = false): Promise<void> {
  const { rows, totals } = await api.overview();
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
    .description('show cost, denials, overrides and rollbacks across tasks')
    .option('--jsonl', 'export one JSON line for each task')
    .action(({ jsonl }: { jsonl?: boolean }) => withApi((api) => overview(api, jsonl)));
}
