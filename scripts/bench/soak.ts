// npm run soak [-- --tasks N --seed N]: many tasks from two processes, with seeded faults. The model is scripted.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { soak } from './soak/run.ts';
import { serve } from './soak/worker.ts';

const DISK_BYTES = 256 * 2 ** 20;

const { values } = parseArgs({
  options: {
    tasks: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    disk: { type: 'string' },
    worker: { type: 'boolean' },
  },
});
const [tasks, seed] = [Number(values.tasks), Number(values.seed)];

/**
 * A small disk of its own can really fill up, and in a process table of its own nothing that is left over can hide.
 * Bubblewrap would mask parts of /proc for root, and the tasks' own sandbox could then not start inside it.
 */
async function inNamespaces(): Promise<number> {
  const disk = realpathSync(mkdtempSync(join(tmpdir(), 'soak-')));
  const namespaces = ['--map-root-user', '--pid', '--mount-proc', '--kill-child'];
  // The shell stays as process 1, which collects orphans.
  const shell = ['sh', '-c', `mount -t tmpfs -o size=${DISK_BYTES} soak "$0" && "$@"; exit $?`, disk];
  const command = [process.execPath, ...process.execArgv, ...process.argv.slice(1), '--disk', disk];
  const child = spawn('unshare', [...namespaces, ...shell, ...command], {
    stdio: 'inherit',
    env: { PATH: process.env.PATH, HOME: join(disk, 'user'), TMPDIR: join(disk, 'tmp') },
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill('SIGKILL'));
  try {
    return (await once(child, 'exit'))[0] ?? 1;
  } catch (error) {
    console.error(`The soak needs Linux and unshare: ${error.message}`);
    return 1;
  } finally {
    rmSync(disk, { recursive: true });
  }
}

if (!Number.isInteger(tasks) || tasks < 1 || !Number.isInteger(seed)) {
  console.error('Usage: npm run soak -- [--tasks N] [--seed N]');
  process.exitCode = 2;
} else if (values.worker) {
  serve();
} else {
  process.exitCode = values.disk ? await soak(values.disk, tasks, seed) : await inNamespaces();
}
