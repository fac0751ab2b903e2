// Runs inside the extension host, as the host tests do.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Person } from '../../../test/host/person.ts';
import { until } from '../../../test/host/until.ts';

const EXCHANGE = join(__dirname, '../bench-editor.json');
const OURS = 'countersign.countersign';
const TICK_MS = 5;
const IDLE_MS = 5000;

/** VS Code's own figures: the time to load the code, to call `activate`, and for that to resolve. */
async function activationTimes() {
  await until(() => [OURS, 'vscode.git'].every((id) => vscode.extensions.getExtension(id).isActive));
  await vscode.commands.executeCommand('perfview.show');
  const text = () => vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === 'perf')?.getText() ?? '';
  const timeOf = async (id: string) => {
    const row = await until(() =>
      text()
        .split('\n')
        .find((line) => line.startsWith(`| ${id} `)),
    );
    return row
      .split('|')
      .slice(3, 6)
      .reduce((sum, cell) => sum + Number(cell), 0);
  };
  const times = { ours: await timeOf(OURS), git: await timeOf('vscode.git') };
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  return times;
}

/** The longest wait between two ticks of a timer. On a busy machine, the CPU time tells our work from others'. */
async function longestPause(work: () => Promise<unknown>) {
  const now = () => {
    const { user, system } = process.threadCpuUsage();
    return { wall: performance.now(), cpu: (user + system) / 1000 };
  };
  const longest = { wall: 0, cpu: 0 };
  let last = now();
  const timer = setInterval(() => {
    const tick = now();
    longest.wall = Math.max(longest.wall, tick.wall - last.wall - TICK_MS);
    longest.cpu = Math.max(longest.cpu, tick.cpu - last.cpu);
    last = tick;
  }, TICK_MS);
  await work().finally(() => clearInterval(timer));
  return longest;
}

async function measureTask({ url, key }) {
  const person = new Person();
  await vscode.workspace.getConfiguration('countersign').update('baseUrl', url, true);
  person.will([/Set API Key/, key], [/Delegate a Fix/, 'Write much']);
  await vscode.commands.executeCommand('countersign.setApiKey');
  await sleep(IDLE_MS);
  const idle = await longestPause(() => sleep(IDLE_MS));
  const started = performance.now();
  // The task's panel is open throughout. The picker's rows are how the probe sees that the task has ended.
  const running = await longestPause(async () => {
    await vscode.commands.executeCommand('countersign.delegate');
    person.assertDone();
    await until(async () => {
      person.will([/Which task/]);
      await vscode.commands.executeCommand('countersign.openTask');
      return /Write much (Clear|Blocked|Incomplete|Failed|No change)/.test(person.seen.at(-1));
    }, 300_000);
  });
  const row = person.seen.at(-1);
  assert.match(row, /Write much (Clear|Blocked|Incomplete)/, `The task did not get to its end: ${row}`);
  return { idle, running, task: `${Math.round((performance.now() - started) / 1000)} s` };
}

export async function run() {
  const given = JSON.parse(readFileSync(EXCHANGE, 'utf8'));
  const activation = await activationTimes();
  writeFileSync(EXCHANGE, JSON.stringify({ ...activation, ...(given.withTask && (await measureTask(given))) }));
}
