import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from '../../../src/record/task.ts';
import type { Plan } from './plans.ts';
import type { User } from './user.ts';
import { openCore, type Setting } from './worker.ts';

const MOST_GROWTH = 1.05;

interface Aftermath {
  disk: string;
  setting: Setting;
  plans: Plan[];
  user: User;
  /** The lasting process's live heap after each of its tasks. */
  heaps: number[];
  crashes: number;
}

/** All in this process table but its first process and this one. A process may take a moment to notice its parent's end. */
async function otherProcesses(patience = 100): Promise<string[]> {
  const others = readdirSync('/proc').filter((name) => Number(name) > 1 && Number(name) !== process.pid);
  if (others.length && patience) return sleep(100).then(() => otherProcesses(patience - 1));
  return others.map((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').slice(0, 200));
}

/** The first quarter is warm-up. The least of a quarter stands for it, since other tasks are under way at every sample. */
function memory(heaps: number[]): [string, string[]] {
  const quarter = (n: number) => heaps.slice((heaps.length * (n - 1)) / 4, (heaps.length * n) / 4);
  const [early, late] = [2, 4].map((n) => Math.min(...quarter(n)) / 1e6) as [number, number];
  const name = `flat memory: ${early.toFixed(1)} MB in the second quarter of ${heaps.length} tasks, ${late.toFixed(1)} MB in the last`;
  return [name, late / early <= MOST_GROWTH ? [] : [`It may grow by a factor of ${MOST_GROWTH}.`]];
}

/** What must hold at the end, each with its violations. A fresh process recovers and cleans up, as the next command would. */
export async function inspect(after: Aftermath): Promise<[string, string[]][]> {
  const { disk, setting, plans, user } = after;
  const processes = await otherProcesses();
  const api = await openCore(setting);
  const { tasks, damaged } = await api.list();
  const planFor = ({ brief }) => plans[Number(/\d+/.exec(brief.goal)![0])]!;
  const clear = tasks.filter(({ verdict }) => verdict === 'clear');
  const unearned = clear.filter((task) => {
    const { fault, served } = planFor(task);
    return fault === 'wrong fix' || !served.finish || !served.report || task.files.length !== 2;
  });
  const accepted = tasks.filter(({ state }) => state === 'accepted');
  const unverified = (await api.verify()).filter(({ ok }) => !ok);
  await api.cleanUp();
  await api.close();

  const [folder] = readdirSync(setting.home).map((name) => join(setting.home, name));
  const inside = (...path: string[]) => (existsSync(join(...path)) ? readdirSync(join(...path)) : []);
  const state = readdirSync(setting.home, { recursive: true }) as string[];
  return [
    [`no byte lost, with ${accepted.length} changes in the checkout`, user.differences(accepted.map(planFor))],
    [
      `no false clear among ${clear.length}`,
      clear.length ? unearned.map(({ brief }) => brief.goal) : ['None is clear.'],
    ],
    [`all ${tasks.length} ledgers verify`, [...damaged, ...unverified].map(({ message }) => message)],
    ['no task still running', tasks.filter(isRunning).map(({ id }) => id)],
    ['no process crashed', after.crashes ? [`${after.crashes} did.`] : []],
    ['no leftover process', processes],
    ['no leftover scratch', [...inside(folder!, 'pool'), ...inside(folder!, 'trash'), ...inside(disk, 'tmp')]],
    ['no leftover lease', state.filter((path) => /(\.lease|lease\.json|\.lock)$/.test(path))],
    memory(after.heaps),
  ];
}
