import { mkdirSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startMessagesServer } from '../../../test/fixtures/messages-server.ts';
import { inspect } from './inspect.ts';
import { type Plan, planOf, scriptFor } from './plans.ts';
import { createUser, type User } from './user.ts';
import { startWorker, type Worker } from './worker.ts';

const LANES_EACH = 4;
const STALL_MS = 1000;

/** How long each step last took, so that a fault lands inside it on any machine. */
const took = { round: 3000, write: 300 };

/** Runs a step, and strikes at the plan's moment if its fault belongs to that step. */
async function step<T>(kind: keyof typeof took, plan: Plan, worker: Worker, user: User, work: () => Promise<T>) {
  const strike = { [`killed in a ${kind}`]: worker.kill, [`disk full in a ${kind}`]: user.fillDisk }[plan.fault];
  const timer = strike && setTimeout(strike, plan.moment * took[kind]);
  const start = performance.now();
  try {
    const result = await work();
    if (plan.fault === 'none') took[kind] = performance.now() - start;
    return result;
  } finally {
    clearTimeout(timer);
  }
}

async function runTask(plan: Plan, worker: Worker, user: User): Promise<string> {
  const { number, path, added } = plan;
  await user.type(path);
  const task = await step('round', plan, worker, user, async () => {
    const brief = { goal: `Mend part ${number}.`, scope: [path, added], checks: [`node check.js ${path}`] };
    const { id } = await worker.ask('run', { brief: { ...brief, lenses: ['correctness'] } });
    const done = worker.ask('wait', { id });
    // A person who sees a stall presses Stop, and again if a full disk lost that. Asking after the end would start a worker.
    const isRunningAfter = (ms: number) => Promise.race([done.then(() => false), sleep(ms, true)]);
    const stop = async () => {
      while (await isRunningAfter(STALL_MS)) await worker.ask('stop', { id }).catch(() => {});
    };
    plan.onStall = () => void stop().catch(() => {});
    return done;
  });
  if (task.verdict !== 'clear') return `${task.verdict}${task.problem ? ` (${task.problem.code})` : ''}`;
  await user.type(path);
  const inAccept = plan.rollsBack ? { ...plan, fault: '' } : plan;
  await step('write', inAccept, worker, user, () => worker.ask('accept', { id: task.id }));
  await user.type(path);
  if (!plan.rollsBack) return 'accepted';
  await step('write', plan, worker, user, () => worker.ask('rollback', { id: task.id }));
  return 'rolled back';
}

/** Gives the exit status. */
export async function soak(disk: string, count: number, seed: number): Promise<number> {
  for (const folder of ['user', 'tmp']) mkdirSync(join(disk, folder));
  const plans = Array.from({ length: count }, (_, number) => planOf(seed, number));
  const user = await createUser(disk, plans);
  const server = await startMessagesServer(scriptFor(plans));
  const setting = { root: user.root, home: join(disk, 'state'), url: server.url, key: server.key };
  // Only one of the two is ever killed, so that the other's memory can be watched from start to end.
  const [lasting, mortal] = [startWorker(setting), startWorker(setting)];
  const outcomes = new Map<string, number>();
  const heaps: number[] = [];
  const queue = [...plans];
  const start = performance.now();

  async function lane(worker: Worker): Promise<void> {
    for (;;) {
      const at = queue.findIndex(({ fault }) => worker === mortal || !fault.startsWith('killed'));
      if (at < 0) return;
      const [plan] = queue.splice(at, 1) as [Plan];
      const outcome = await runTask(plan, worker, user).catch(
        (error) => `failed (${error.code ?? error.message.split(':')[0]})`,
      );
      const row = `${plan.fault.padEnd(22)}${outcome}`;
      outcomes.set(row, (outcomes.get(row) ?? 0) + 1);
      console.error(`${String(plan.number).padStart(4)}  ${row}`);
      server.requests.length = 0;
      if (worker === lasting) heaps.push(await worker.heap());
    }
  }
  await Promise.all([lasting, mortal].flatMap((worker) => Array.from({ length: LANES_EACH }, () => lane(worker))));
  await user.whenRoom();
  for (const worker of [lasting, mortal]) await worker.close();
  await server.close();

  const seconds = Math.round((performance.now() - start) / 1000);
  console.log(`\n${count} tasks, seed ${seed}, ${mortal.deaths.killed} kills, ${seconds} s, load ${loadavg()[1]}`);
  for (const row of [...outcomes.keys()].sort()) console.log(`${String(outcomes.get(row)).padStart(4)}  ${row}`);
  const crashes = lasting.deaths.crashed + lasting.deaths.killed + mortal.deaths.crashed;
  const results = await inspect({ disk, setting, plans, user, heaps, crashes });
  console.log('');
  for (const [name, faults] of results)
    console.log(`${faults.length ? 'FAILED' : 'ok    '}  ${name}${faults.map((one) => `\n        ${one}`).join('')}`);
  return results.some(([, faults]) => faults.length) ? 1 : 0;
}
