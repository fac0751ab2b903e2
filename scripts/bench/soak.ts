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

/** A small disk of its own can really fill up, and in a process table of its own nothing that is left over can hide. */
async function inNamespaces(): Promise<number> {
  const disk = realpathSync(mkdtempSync(join(tmpdir(), 'soak-')));
  const walls = ['--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];
  const command = [process.execPath, ...process.execArgv, ...process.argv.slice(1), '--disk', disk];
  const child = spawn('bwrap', [...walls, '--size', `${DISK_BYTES}`, '--tmpfs', disk, ...command], {
    stdio: 'inherit',
    env: { PATH: process.env.PATH, HOME: join(disk, 'user'), TMPDIR: join(disk, 'tmp') },
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill('SIGKILL'));
  try {
    return (await once(child, 'exit'))[0] ?? 1;
  } catch (error) {
    console.error(`The soak needs Linux and bubblewrap: ${error.message}`);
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
