import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRedactor } from '../../../src/policy/redact.ts';
import type { Entry } from '../../../src/record/event.ts';
import { openSandbox } from '../../../src/sandbox/sandbox.ts';
import { type Api, auditLines } from '../../../src/api/client.ts';
import { openApi } from '../../../src/api/connect.ts';
import { applyToCheckout, type Write } from '../../../src/workspace/apply.ts';
import { diffTrees } from '../../../src/workspace/diff.ts';
import { leaseScratch } from '../../../src/workspace/scratch.ts';
import { snapshot } from '../../../src/workspace/snapshot.ts';
import { openWorkspace } from '../../../src/workspace/workspace.ts';
import { gitStatus, sourcePath } from './repository.ts';

export interface Job {
  root: string;
  home: string;
  assets: string;
  rounds: number;
}

/** Milliseconds, by what was timed. */
export type Round = Record<string, number>;

export const STATUS = 'git status';
export const START = 'start, until the agent can run tests';

/** It loads a dependency, as a test would, and leaves the time at which its process began. */
const AGENT = `node -e "require.resolve('zod'); require('fs').writeFileSync('began', String(performance.timeOrigin))"`;

export async function timed<T>(work: () => T | Promise<T>): Promise<[milliseconds: number, value: T]> {
  const began = performance.now();
  const value = await work();
  return [performance.now() - began, value];
}

/** A whole task, as the editor starts one. */
async function start(api: Api): Promise<{ ready: number; running: number }> {
  const began = Date.now();
  const agent = { command: AGENT, env: [], hosts: [] };
  const task = await (await api.run({ brief: { goal: 'Start.', agent, noModel: true, noChecks: true } })).done;
  if (task.problem) throw new Error(task.problem.message);
  const running = Number(await api.readText({ tree: task.resultTree!, path: 'began' })) - began;
  for await (const line of auditLines(api, task.id)) {
    const { at, event } = JSON.parse(line) as Entry;
    if (event.type === 'stage-entered' && event.stage === 'implementing')
      return { ready: Date.parse(at) - began, running };
  }
  throw new Error('The implementer never started.');
}

/** Freezes, accepts and rolls back a change to `files` files, each in a folder of its own. */
async function change({ root, home, assets }: Job, files: number): Promise<Round> {
  const ws = await openWorkspace(root, home);
  const sandbox = await openSandbox({ assets, redactor: createRedactor(), unreadable: [] });
  const { tree: baseTree } = await snapshot(ws);
  // The agent's scratch is left as the last task left it, for the next start.
  const scratch = await leaseScratch(ws, baseTree, 'check', {
    task: 'bench',
    sandbox,
    hidden: () => false,
    signal: new AbortController().signal,
    onProgress: async () => {},
  });
  try {
    for (let n = 1; n <= files; n++) appendFileSync(join(scratch.place.dir, sourcePath(n * 10)), '// Edited.\n');
    const [freeze, resultTree] = await timed(async () => {
      const { tree } = await scratch.freeze();
      if ((await diffTrees(ws, baseTree, tree)).length !== files) throw new Error('The diff is not the change.');
      return tree;
    });
    const write = (what: Write) => applyToCheckout(ws, what, { task: 'bench', unsaved: [], record: async () => {} });
    const [accept, { journal }] = await timed(() => write({ baseTree, resultTree }));
    const [rollback] = await timed(() => write({ reverse: journal }));
    return {
      [`freeze and diff, ${files} files`]: freeze,
      [`accept, ${files} files`]: accept,
      [`rollback, ${files} files`]: rollback,
    };
  } finally {
    await scratch.release();
    await Promise.all([sandbox.close(), ws.close()]);
  }
}

/** The body of a measuring process, which stands for the editor. Its first round warms it up. */
export async function measure(job: Job): Promise<{ rounds: Round[]; megabytes: number }> {
  const { root, home, assets } = job;
  const model = () => Promise.reject(new Error('The benchmark uses no model.'));
  const api = await openApi(root, { assets, home, attended: false, model });
  const rounds: Round[] = [];
  for (let round = 0; round <= job.rounds; round++) {
    // The person has been working since the last task.
    appendFileSync(join(root, sourcePath(1)), `// ${Date.now()}\n`);
    const [status] = await timed(() => gitStatus(root));
    const { ready, running } = await start(api);
    rounds.push({
      [STATUS]: status,
      [START]: ready,
      'start, until its first command runs': running,
      ...(await change(job, 10)),
      ...(await change(job, 100)),
    });
  }
  await api.close();
  return { rounds: rounds.slice(1), megabytes: process.resourceUsage().maxRSS / 1024 };
}
